//! Addresses and discovery records.

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use hickory_resolver::TokioResolver;
use hickory_resolver::config::{NameServerConfig, ResolverConfig};
use hickory_resolver::net::runtime::TokioRuntimeProvider;

use crate::cassette::{DnsAnswer, DnsQuestion, Failure, FailureKind};

pub(super) struct Dns {
    /// `None` when the machine's own set-up can't be read.
    resolver: Option<TokioResolver>,
    is_given: bool,
    timeout: Duration,
}

impl Dns {
    pub fn new(server: Option<SocketAddr>, timeout: Duration) -> Self {
        let given = server.map(|server| {
            let mut config = NameServerConfig::udp_and_tcp(server.ip());
            config
                .connections
                .iter_mut()
                .for_each(|connection| connection.port = server.port());
            TokioResolver::builder_with_config(
                ResolverConfig::from_name_servers(vec![config]),
                TokioRuntimeProvider::default(),
            )
        });
        let resolver = given
            .or_else(|| TokioResolver::builder_tokio().ok())
            .and_then(|builder| builder.build().ok());
        Self {
            resolver,
            is_given: server.is_some(),
            timeout,
        }
    }

    pub fn is_given(&self) -> bool {
        self.is_given
    }

    pub async fn addresses(&self, host: &str) -> Result<Vec<IpAddr>, Failure> {
        if let Ok(literal) = host.trim_matches(['[', ']']).parse() {
            return Ok(vec![literal]);
        }
        let lookup = async {
            match self
                .resolver
                .as_ref()
                .filter(|_| self.is_given && host != "localhost")
            {
                Some(resolver) => resolver
                    .lookup_ip(format!("{host}."))
                    .await
                    .ok()
                    .map(|found| found.iter().collect()),
                None => tokio::net::lookup_host((host, 0))
                    .await
                    .ok()
                    .map(|found| found.map(|socket| socket.ip()).collect()),
            }
        };
        let found: Option<Vec<IpAddr>> = tokio::time::timeout(self.timeout, lookup)
            .await
            .ok()
            .flatten();
        found
            .filter(|found| !found.is_empty())
            .ok_or_else(|| Failure {
                kind: FailureKind::Dns,
                detail: format!("no address was found for {host}"),
            })
    }

    pub async fn records(&self, question: &DnsQuestion) -> DnsAnswer {
        let (Some(resolver), Ok(record_type)) = (&self.resolver, question.record_type.parse())
        else {
            return DnsAnswer::Failure(
                "this machine has no DNS resolver; name one with --dns-server".to_owned(),
            );
        };
        match tokio::time::timeout(
            self.timeout,
            resolver.lookup(format!("{}.", question.name), record_type),
        )
        .await
        {
            Ok(Ok(found)) => {
                let mut records: Vec<String> = found
                    .answers()
                    .iter()
                    .filter(|record| record.record_type() == record_type)
                    .map(|record| record.data.to_string())
                    .collect();
                records.sort();
                DnsAnswer::Records(records)
            }
            Ok(Err(error)) if error.is_no_records_found() => DnsAnswer::Records(Vec::new()),
            Ok(Err(error)) => DnsAnswer::Failure(format!("the DNS lookup failed: {error}")),
            Err(_) => DnsAnswer::Failure("the DNS lookup timed out".to_owned()),
        }
    }
}
