//! Currencies, by code and by the signs that pages use for them.

use std::sync::LazyLock;

use iso_currency::Currency;
use rust_decimal::{Decimal, RoundingStrategy};

use super::FastMap;

/// `sign=CODE`, or a bare sign where several currencies share it.
const SIGNS: &str = "€=EUR euro=EUR euros=EUR Euro=EUR eur=EUR Eur=EUR £=GBP ₤=GBP stg=GBP pound=GBP gbp=GBP $ ＄ US$=USD U$S=USD usd=USD AU$=AUD A$=AUD CA$=CAD C$=CAD CDN$=CAD NZ$=NZD nzd=NZD \
    HK$=HKD S$=SGD SG$=SGD NT$=TWD NT=TWD MX$=MXN R$=BRL RD$=DOP J$=JMD TT$=TTD T$=TOP MOP$=MOP CUC$ N$=NAD ¥ ￥ 円=JPY yen=JPY 元 yuan=CNY RMB=CNY 人民币=CNY 圓 塊 ₩=KRW ￦=KRW 원=KRW ₹=INR Rs Rs. ₨ රු=LKR ৳=BDT Tk=BDT \
    ₽=RUB руб=RUB руб.=RUB Руб=RUB Руб.=RUB рублей=RUB рубля=RUB р р. Р Р. б.р.=BYN ₴=UAH грн=UAH грн.=UAH ₸=KZT тг=KZT тг.=KZT тенге=KZT лв=BGN лв.=BGN ден=MKD ДЕН=MKD din=RSD дин=RSD сум=UZS so'm=UZS som сом \
    zł=PLN zl=PLN pln=PLN Kč=CZK Ft=HUF lei=RON Lei=RON LEI=RON kn=HRK KM=BAM kr kr. Kr Kr. Fr.=CHF SFr=CHF SFr.=CHF chf=CHF CHf=CHF francs ₣ R₣ GFr=GNF FRw=RWF FBu=BIF CFA FCFA ₺=TRY TL=TRY ₪=ILS ש\"ח=ILS \
    ₫=VND đ=VND VNĐ=VND vnđ=VND ฿=THB บาท=THB ₱=PHP Php=PHP Rp=IDR Rp.=IDR RM=MYR Ks=MMK ៛=KHR ₭=LAK ₮=MNT ₦=NGN ₵=GHS GH₵=GHS KSh=KES Ksh=KES R=ZAR Br Ar=MGA kwz=AOA Esc=CVE ₾=GEL ლ=GEL ₼=AZN ֏=AMD \
    S/=PEN S/.=PEN B/.=PAB Bs Bs. ₡=CRC ₲=PYG ƒ Nu.=BTN E£=EGP Dhs DH=MAD DT=TND KD=KWD K.D=KWD K.D.=KWD BD=BHD B.D.=BHD R.O.=OMR J.D.=JOD LD=LYD SR=SAR QR=QAR UM=MRU ﷼ ریال ريال تومان درهم دينار نافكا=ERN \
    ر.س=SAR ر.ق=QAR ر.ي=YER ج.م=EGP ج.س=SDG د.إ=AED د.ك=KWD د.ت=TND د.أ=JOD د.ج=DZD د.م=MAD د.ع=IQD ع.د=IQD ل.س=SYP ل.ل=LBP \
    د.ب=BHD ر.ع=OMR ر.ع.=OMR د.ل=LYD JD=JOD";

static TABLE: LazyLock<FastMap<&'static str, Option<&'static str>>> = LazyLock::new(|| {
    let signs = SIGNS.split(' ').map(|entry| {
        entry
            .split_once('=')
            .map_or((entry, None), |(sign, code)| (sign, Some(code)))
    });
    signs.collect()
});

/// The longest sign, in characters.
const LONGEST: usize = 6;

/// ISO 4217 also has codes for metals and funds, in which nothing is sold.
fn by_iso_code(text: &str) -> Option<Currency> {
    Currency::from_code(text).filter(|currency| !currency.is_special() && !currency.is_fund())
}

/// How many decimals a currency's smallest unit has, by ISO 4217. Two if the currency is unknown.
pub(crate) fn minor_digits(code: Option<&str>) -> u32 {
    code.and_then(by_iso_code)
        .and_then(Currency::exponent)
        .map_or(2, u32::from)
}

/// An amount as it can be paid. Platforms leave the remainders of tax sums in their markup.
pub(crate) fn round(amount: Decimal, code: Option<&str>) -> Decimal {
    amount.round_dp_with_strategy(minor_digits(code), RoundingStrategy::MidpointAwayFromZero)
}

fn may_be_in_sign(c: char) -> bool {
    c != ' ' && !c.is_ascii_digit()
}

fn is_sign(text: &str) -> bool {
    TABLE.contains_key(text) || is_iso_code(text)
}

pub(crate) fn is_iso_code(text: &str) -> bool {
    text.len() == 3
        && text.bytes().all(|byte| byte.is_ascii_uppercase())
        && by_iso_code(text).is_some()
}

/// The ISO 4217 code for a sign, unless several currencies share the sign.
pub(crate) fn code_of(sign: &str) -> Option<&'static str> {
    by_iso_code(sign)
        .map(|currency| currency.code())
        .or_else(|| *TABLE.get(sign)?)
}

/// Signs that are as often a word, a unit or part of a model's number.
pub(crate) fn is_also_a_word(sign: &str) -> bool {
    let words = "ALL AMD BAM BOB CUP GEL MAD MOP PEN PHP SOS TOP TRY KM R S/ RM NT SR QR UM DT LD BD JD SVC Br Ar Esc Ks pound som din Р р";
    words.split(' ').any(|word| word == sign)
}

/// Two letters side by side are one word, except in scripts that use no spaces.
fn joins(left: &str, right: &str) -> bool {
    let is_letter = |c: char| c.is_alphabetic() && c < '\u{2e80}';
    left.ends_with(is_letter) && right.starts_with(is_letter)
}

/// The sign that `text` starts with.
pub(crate) fn leading_sign(text: &str) -> Option<&str> {
    let splits = text
        .char_indices()
        .take(LONGEST)
        .take_while(|(_, c)| may_be_in_sign(*c))
        .map(|(at, c)| text.split_at(at + c.len_utf8()));
    splits
        .filter(|(sign, rest)| is_sign(sign) && !joins(sign, rest))
        .map(|(sign, _)| sign)
        .last()
}

/// The sign that `text` ends with.
pub(crate) fn trailing_sign(text: &str) -> Option<&str> {
    let splits = text
        .char_indices()
        .rev()
        .take(LONGEST)
        .take_while(|(_, c)| may_be_in_sign(*c))
        .map(|(at, _)| text.split_at(at));
    splits
        .filter(|(rest, sign)| is_sign(sign) && !joins(rest, sign))
        .map(|(_, sign)| sign)
        .last()
}

/// Settles a shared sign such as `$` or `kr` by the site's country or language.
pub(crate) fn code_in_locale(sign: &str, region: &str) -> Option<&'static str> {
    by_region(sign)
        .split(' ')
        .find_map(|entry| entry.strip_prefix(region)?.strip_prefix('='))
        .or_else(|| code_of(sign))
}

/// Whether one sign, such as `$`, stands for both currencies.
pub(crate) fn share_a_sign(a: &str, b: &str) -> bool {
    let mut families = ["$", "¥", "kr", "Rs", "р"].into_iter().map(by_region);
    families.any(|family| family.contains(a) && family.contains(b))
}

/// The currencies that share a sign, as `region=CODE`.
fn by_region(sign: &str) -> &'static str {
    match sign.trim_end_matches('.') {
        "$" | "＄" => {
            "us=USD ca=CAD au=AUD nz=NZD sg=SGD hk=HKD mx=MXN ar=ARS cl=CLP co=COP tw=TWD uy=UYU"
        }
        "¥" | "￥" | "元" => "jp=JPY ja=JPY cn=CNY zh=CNY tw=TWD",
        "kr" | "Kr" => "se=SEK sv=SEK dk=DKK da=DKK no=NOK nb=NOK is=ISK",
        "Rs" | "₨" => "in=INR pk=PKR lk=LKR np=NPR",
        "р" | "Р" | "руб" | "Br" => "ru=RUB by=BYN",
        _ => "",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_sign_is_found_beside_a_number() {
        for &sign in TABLE.keys() {
            assert_eq!(leading_sign(&format!("{sign} 12")), Some(sign));
            assert_eq!(trailing_sign(&format!("12 {sign}")), Some(sign));
        }
    }
}
