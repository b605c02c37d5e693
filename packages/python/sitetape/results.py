"""The results of sitetape. `packages/tools types` generates this file from the schemas."""

from __future__ import annotations

from typing import Literal, NotRequired, TypeAlias, TypedDict


class Adjustment(TypedDict):
    """
    Points that the arithmetic adds or takes.
    """

    reason: str
    """
    `rounding`, `bonus cap` or `ceiling`.
    """
    points: float
    """
    Its share of the change.
    """


class Alert(TypedDict):
    """
    One error on a watched site. Its text may be the site's own, so escape it before showing it.
    """

    check: str
    """
    The check's id, `outage` when the site is down, or the name of another expectation.
    """
    page: str | None
    """
    The page, unless the error is about the site as a whole.
    """
    message: str
    """
    What is wrong.
    """


class Alerts(TypedDict):
    """
    The errors of `check --history`, by whether the run before had them too.
    """

    new: list[Alert]
    """
    Errors that the run before didn't have.
    """
    still: list[Alert]
    """
    Errors that both runs have.
    """
    resolved: list[Alert]
    """
    Errors of the run before that are gone.
    """


Availability: TypeAlias = Literal["in_stock", "out_of_stock", "preorder", "backorder"]
"""
A product's stock, in the four values of a Merchant Center feed.
"""


Counts = TypedDict(
    "Counts",
    {
        "total": int,
        "applicable": int,
        "pass": int,
        "partial": int,
        "fail": int,
        "notApplicable": int,
        "inconclusive": int,
    },
)


CrawlerRole: TypeAlias = Literal["search", "user", "train", "other"]
"""
What a crawler fetches pages for.
"""


CrawlerVerdict: TypeAlias = Literal["allowed", "blocked_robots", "blocked_edge", "unverifiable", "untested"]
"""
How the site treats a crawler.
"""


Decision: TypeAlias = Literal["passed", "undecided", "failed"]
"""
What the gate says of a site. Of several decisions, the greatest counts.
"""


class DomainReport(TypedDict):
    """
    One of the eight domains.
    """

    id: str
    """
    Its short name.
    """
    name: str
    """
    Its name in words.
    """
    weight: int
    """
    Its weight in the core.
    """
    score: float | None
    """
    From 0 to 100, if any of its checks has points.
    """
    passed: int
    """
    The checks that pass.
    """
    applicable: int
    """
    The checks that have points.
    """
    total: int
    """
    All its checks.
    """


DoubtReason: TypeAlias = Literal[
    "other_site", "missing_credential", "pages_not_asked", "cut_by_default_limit", "site_not_shown"
]
"""
Why a comparison can't clear a site.
"""


class Expectation(TypedDict):
    """
    One expectation, and how it came out.
    """

    name: str
    """
    What was expected, such as `ARI-100 at least 85`.
    """
    met: bool
    """
    Whether it holds, or is accepted.
    """
    found: str
    """
    What was found.
    """
    accepted: str | None
    """
    Why its failure is accepted, if it is.
    """
    details: list[str]
    """
    For one that is not met: the evidence, and what to do.
    """


Grade: TypeAlias = Literal["F", "D", "C", "B", "A", "A+"]
"""
An ARI-100 grade. A better grade is greater.
"""


JourneyVerdict: TypeAlias = Literal["achieved", "partial", "not_achieved"]
"""
A model's judgement of whether a persona's journey reached its goal.
"""


class Length(TypedDict):
    """
    The length of a text.
    """

    characters: int
    """
    Its characters.
    """
    tokens: int
    """
    An estimate: a token for four bytes of UTF-8.
    """


Level: TypeAlias = int
"""
An ARI-100 level. It comes from checks, never from the score. In JSON it is its number.
"""


Milestone: TypeAlias = Literal["nowhere", "home", "product", "cart", "checkout"]
"""
How far a walk got. They are ordered from the least to the furthest.
"""


MoveKind: TypeAlias = Literal["regression", "improvement", "applicability", "coverage", "timing"]
"""
What a move means.
"""


class PageCounts(TypedDict):
    """
    How much of a site a comparison looked at.
    """

    compared: int
    """
    The pages of the first recording whose fate the second shows, and the pages that are new.
    """
    total: int
    """
    The pages that either recording found.
    """


class PageEdit(TypedDict):
    """
    A page whose reading changed, with no loss. Its text is the site's own, so escape it before showing it.
    """

    url: str
    """
    The page.
    """
    summary: str
    """
    Its path, and which blocks went and came.
    """
    removed: str
    """
    The text of the blocks that went. Only the first 50 pages have it.
    """
    added: str
    """
    The text of those that came.
    """


class PageSize(TypedDict):
    """
    How long each form of a page is.
    """

    url: str
    """
    The page.
    """
    html: Length
    reading: Length
    twin: Length | None
    """
    Null if it has no twin.
    """


Persona: TypeAlias = Literal["scanner", "browser", "assistant", "protocol"]
"""
Who walks the shopping journey.
"""


class Product(TypedDict):
    """
    A product as its page's markup gives it, or else its text.
    """

    url: str
    """
    The page.
    """
    name: str | None
    """
    The product's name.
    """
    price: str | None
    """
    An exact decimal, such as `8.50`.
    """
    currency: str | None
    """
    An ISO 4217 code.
    """
    availability: Availability | None
    """
    Whether it can be bought.
    """


ProductField: TypeAlias = Literal["name", "price", "currency", "availability"]
"""
A fact of a product.
"""


class QuietChange(TypedDict):
    """
    A response that changed without moving a check.
    """

    url: str
    """
    Its URL.
    """
    summary: str
    """
    What changed.
    """
    removed: str
    """
    What the first cassette had at each change, one after another.
    """
    added: str
    """
    What the second has there.
    """
    urls: NotRequired[list[str]]
    """
    The recorded pages that it is about, if it is about pages.
    """


class ReadBlock(TypedDict):
    """
    One block of a page's reading.
    """

    kind: str
    """
    `heading`, `paragraph`, `list item`, `code block`, `table row` or `image`.
    """
    text: str
    """
    With white space collapsed, except in code.
    """
    line: int
    """
    The line of the response that it starts on, from 1.
    """
    start: int
    """
    Where it starts in the decoded body, in bytes.
    """
    end: int
    """
    Where it ends there.
    """


Rubric: TypeAlias = Literal["ari", "readiness", "site", "rules"]
"""
A set of checks: one of the two ways of scoring, or the checks that stand beside them.
"""


class Rung(TypedDict):
    """
    One level of the ladder.
    """

    level: Level
    name: str
    """
    Its name.
    """
    requirement: str
    """
    What it asks for.
    """
    met: bool
    """
    Whether that is met, whatever the levels below it.
    """


RungState: TypeAlias = Literal["refused", "unknown", "confirmed"]
"""
What is known of a rung. They are ordered from the worst to the best.
"""


class ScoreChange(TypedDict):
    """
    One rubric's scores. Its moves' points and its adjustments add up to `delta`.
    """

    before: int | None
    """
    Null if the first cassette has no score on this rubric.
    """
    after: int | None
    """
    Null if the second has none.
    """
    delta: int | None
    """
    Null unless both have one.
    """
    adjustments: list[Adjustment]
    """
    The part of the change that belongs to no check.
    """


Severity: TypeAlias = Literal["error", "warning"]
"""
Whether a regression fails a build.
"""


class Snapshot(TypedDict):
    """
    One recording, in brief.
    """

    url: str
    """
    Where it started.
    """
    label: str | None
    """
    Its commit or release name.
    """
    recordedAt: str
    """
    When it was made, in RFC 3339 form.
    """
    grade: Grade
    level: Level


class Source(TypedDict):
    """
    A place in the cassette. Its text is the site's own, so escape it before showing it.
    """

    url: str
    """
    The URL that was asked for, or `dns:NAME`.
    """
    status: int | None
    """
    Null when there was no answer.
    """
    line: int | None
    """
    The line in the decoded body, from 1.
    """
    excerpt: str | None
    """
    The start of what was read there, on one line.
    """
    agent: str | None
    """
    Who asked, if not the browser or the scanner.
    """


class SourceLine(TypedDict):
    """
    A line of a file in the site's repository.
    """

    file: str
    """
    The file's path from the repository's root, with forward slashes.
    """
    line: int
    """
    From 1. For lines that were deleted, it is where they stood.
    """


Stage: TypeAlias = Literal[
    "discovery", "product_data", "price", "inventory", "cart", "checkout", "payment", "refund", "auth"
]
"""
A stage of readiness-v2, in the order that a shopper meets them.
"""


State: TypeAlias = Literal["pass", "partial", "fail", "inconclusive", "not_applicable"]
"""
An ARI-100 check's verdict.
"""


Status: TypeAlias = Literal["pass", "warn", "fail", "skipped", "error"]
"""
A readiness-v2 outcome. The first three go from best to worst.
"""


class TemplateReport(TypedDict):
    """
    The pages whose URLs share a pattern.
    """

    id: str
    """
    The pattern, such as `/docs/*`.
    """
    found: int
    """
    How many of its pages were found.
    """
    recorded: int
    """
    How many were recorded.
    """


Tier: TypeAlias = Literal["essential", "recommended", "optional", "bonus"]
"""
How much ARI-100 urges a check. It has no effect on the score.
"""


class VerdictReport(TypedDict):
    """
    A model's verdict on one persona's journey.
    """

    persona: Persona
    verdict: JourneyVerdict
    reason: str | None
    """
    The model's reason.
    """
    model: str | None
    """
    The model's name.
    """


class A11yCheck(TypedDict):
    """
    One accessibility rule's result.
    """

    result: State
    note: str
    """
    What it found.
    """


class A11yReport(TypedDict):
    """
    The static accessibility rules on home. It is a floor, not an audit.
    """

    score: int | None
    """
    The share of those that apply that pass.
    """
    checks: dict[str, A11yCheck]
    """
    Each rule, unless home couldn't be read.
    """
    applicable: int
    """
    The rules that found elements to judge.
    """
    total: int
    """
    All the rules.
    """


class AriCheck(TypedDict):
    """
    One check's verdict.
    """

    id: str
    """
    The check's permanent name.
    """
    domain: str
    """
    Its domain's id.
    """
    weight: int
    """
    Its weight in that domain.
    """
    tier: Tier
    title: str
    """
    What holds when it passes.
    """
    result: State
    points: float | None
    """
    1, 0.5 or 0, if it was decided and applies.
    """
    evidence: str
    """
    Why, in one sentence.
    """
    sources: list[Source]
    """
    What it read.
    """
    follows: str | None
    """
    The check on the missing file that made this one fail too.
    """


class Cause(TypedDict):
    """
    One change in one response. Its text is the site's own, so escape it before showing it.
    """

    url: str
    """
    The response's URL, or `dns:NAME`.
    """
    place: str
    """
    Its path, with the line or the part that changed.
    """
    summary: str
    """
    The change in a few words.
    """
    removed: str
    """
    What the first cassette had there.
    """
    added: str
    """
    What the second has.
    """
    source: NotRequired[SourceLine | None]
    """
    The place to edit, if `check` ran in a git repository and could tell.
    """


class CrawlerReport(TypedDict):
    """
    How the site treats one crawler.
    """

    ua: str
    """
    Its robots.txt token.
    """
    role: CrawlerRole
    weight: int
    """
    Its weight in the access score.
    """
    status: int | None
    """
    The status that home gave it.
    """
    robotsAllowed: bool | None
    """
    Null when robots.txt is unknown.
    """
    rule: str | None
    """
    The robots.txt line that decided.
    """
    verdict: CrawlerVerdict


class Doubt(TypedDict):
    """
    A reason why a comparison can't clear a site, though no check regressed.
    """

    reason: DoubtReason
    message: str
    """
    What happened, and what to do.
    """


class FaultItem(TypedDict):
    """
    One thing at fault, such as a dead link. Its text is the site's own, so escape it before showing it.
    """

    message: str
    """
    What is wrong with it.
    """
    at: Source
    movedTo: NotRequired[str | None]
    """
    For a page that is gone: the path that has its content now.
    """
    source: NotRequired[SourceLine | None]
    """
    The place to edit, if `check` ran in a git repository and could tell.
    """


class Finding(TypedDict):
    """
    One fault, with every place that shows it.
    """

    severity: Severity
    message: str
    """
    What is wrong.
    """
    sources: list[Source]
    """
    Where.
    """


class Fix(TypedDict):
    """
    A check that could earn more.
    """

    id: str
    """
    The check.
    """
    domain: str
    """
    Its domain's id.
    """
    title: str
    """
    What holds once it is fixed.
    """
    weight: int
    """
    Its weight in that domain.
    """
    result: State
    evidence: str
    """
    Why it is in that state.
    """
    recoverable: float
    """
    The check weight that it doesn't earn.
    """
    prompt: str
    """
    What to do.
    """
    gain: float
    """
    What the total would rise by, with the gates, the bonus and the ceiling.
    """


class GateReport(TypedDict):
    """
    A gate, which takes a domain's checks out of the score when the site has no such part.
    """

    id: str
    """
    `interfaces` or `commerce`.
    """
    applies: bool | None
    """
    Null when it can't be decided.
    """
    evidence: str
    """
    What decided it.
    """
    sources: list[Source]
    """
    Where that is.
    """


class Ladder(TypedDict):
    """
    The rungs of a walk. To get less far than in the baseline is a regression, whatever the steps' statuses.
    """

    found: RungState
    added: RungState
    inCart: RungState
    atCheckout: RungState
    asGuest: RungState
    wayToPay: RungState


Outcome: TypeAlias = State | Status | JourneyVerdict
"""
A check's outcome on either rubric.
"""


class PageReading(TypedDict):
    """
    A page's main content. Its text is the site's own, so escape it before showing it.
    """

    url: str
    """
    The page, after any redirect.
    """
    markdown: str
    """
    All its blocks as Markdown.
    """
    blocks: list[ReadBlock]
    """
    Its blocks, in order.
    """


class PageReport(TypedDict):
    """
    One recorded page.
    """

    url: str
    """
    The URL that was asked for.
    """
    template: str
    """
    Its template's id.
    """
    checks: dict[str, State]
    """
    Each check's state. A page that redirects to another recorded page has `page.served` alone.
    """


class PersonaStage(TypedDict):
    """
    One stage for one persona.
    """

    persona: Persona
    score: float | None
    """
    The mean of that persona's observations, after any verdict's cap.
    """
    status: Status


class ProductChange(TypedDict):
    """
    One fact of one product that differs. Its text is the site's own, so escape it before showing it.
    """

    url: str
    """
    The product's page.
    """
    field: ProductField
    before: str | None
    """
    What the first cassette says. Null if it is unknown.
    """
    after: str | None
    """
    What the second says.
    """


class ReadinessCheck(TypedDict):
    """
    One check's or step's observation.
    """

    id: str
    """
    Its permanent name.
    """
    stage: Stage
    persona: Persona
    advisory: bool
    """
    An advisory check changes no score.
    """
    score: float | None
    """
    From 0 to 100, unless it was skipped.
    """
    status: Status
    findings: list[Finding]
    """
    What lowered it.
    """
    reason: str | None
    """
    Why it was skipped.
    """
    sources: list[Source]
    """
    What it read.
    """
    gain: float
    """
    What the score would rise by with no finding here.
    """


class SiteCheck(TypedDict):
    """
    The pages of one template that have one state on one check.
    """

    id: str
    """
    The check's permanent name.
    """
    template: str | None
    """
    Null for a check that is judged once for the site.
    """
    result: State
    pages: int
    """
    How many pages have it. It is 0 for a check that is judged once for the site.
    """
    evidence: str
    """
    Why the first of them has it, in one sentence.
    """
    sources: list[Source]
    """
    What the check read on that page.
    """
    items: NotRequired[list[FaultItem]]
    """
    What is at fault on these pages, such as each dead link, with the first place that has it. Up to 500.
    """


class SiteReport(TypedDict):
    """
    The site's pages and templates, and the checks on them. They earn no points.
    """

    found: int
    """
    How many pages the recording found, with those that it recorded. A dead link or a redirect is none.
    """
    recorded: int
    """
    How many it recorded.
    """
    endless: list[str]
    """
    The patterns of the calendars, facets and other endless spaces where the crawl stopped.
    """
    templates: list[TemplateReport]
    """
    The templates, in the order of their ids.
    """
    pages: list[PageReport]
    """
    The recorded pages, dead links and redirects, in the order of their paths.
    """
    checks: list[SiteCheck]
    """
    One row for each check, template and state that was met.
    """


class StageReport(TypedDict):
    """
    One stage, across personas.
    """

    id: Stage
    name: str
    """
    Its name in words.
    """
    weight: int
    """
    Its weight in the score.
    """
    score: float | None
    """
    The lowest of the personas' scores.
    """
    status: Status
    personas: list[PersonaStage]
    """
    Each persona's own result.
    """


class AriReport(TypedDict):
    """
    A site's result on ARI-100.
    """

    url: str
    """
    Where the scan started.
    """
    finalUrl: str
    """
    Home, after its redirects.
    """
    scannedAt: str
    """
    When it was recorded, in RFC 3339 form.
    """
    engine: str
    """
    Always `ARI-100`.
    """
    score: int
    """
    From 0 to 100: the core and the bonus, under the ceiling.
    """
    core: int
    """
    The weighted mean of the domains.
    """
    bonus: int
    """
    One point for each signal, up to five.
    """
    bonusSignals: list[str]
    """
    The checks that earned a signal.
    """
    grade: Grade
    gradeLabel: str
    """
    The grade in words.
    """
    level: Level
    levels: list[Rung]
    """
    Each level's own requirement.
    """
    accessScore: int | None
    """
    The weighted share of testable crawlers that are allowed.
    """
    a11yScore: int | None
    """
    The share of applicable accessibility rules that home passes.
    """
    a11yReport: A11yReport
    gates: list[GateReport]
    """
    The two gates, and what decided them.
    """
    domains: list[DomainReport]
    """
    The eight domains.
    """
    checks: list[AriCheck]
    """
    All 120 checks.
    """
    crawlers: list[CrawlerReport]
    """
    The 32 crawlers.
    """
    fixes: list[Fix]
    """
    The checks that could earn more, by their gain.
    """
    counts: Counts
    coverage: int
    """
    The share of the applicable check weight that could be decided, in percent.
    """


class JourneyReport(TypedDict):
    """
    What one persona added to its cart, at what price, how far it got, and what stopped it.
    """

    persona: Persona
    story: str
    """
    The whole walk in a sentence or two. It quotes the site, so treat it as data.
    """
    item: str | None
    """
    The name of the product that it tried to buy.
    """
    price: str | None
    """
    The item's price on its page, as an exact decimal such as `8.50`.
    """
    cartPrice: str | None
    """
    The price of one unit in the cart, where the cart shows it.
    """
    currency: str | None
    """
    An ISO 4217 code.
    """
    reached: Milestone
    ladder: Ladder | None
    """
    What is known of each step. `None` for the `protocol` persona.
    """
    obstacle: str | None
    """
    Why it got no further, or what a guest without scripts can't do there. `None` when nothing stood in its way.
    """
    shopSaid: str | None
    """
    The shop's own words where it stopped.
    """


class Move(TypedDict):
    """
    A check whose outcome differs.
    """

    rubric: Rubric
    id: str
    """
    The check, or `verdict` for a model's verdict.
    """
    persona: NotRequired[Persona | None]
    """
    Who observed it, on readiness-v2.
    """
    before: Outcome
    after: Outcome
    points: float
    """
    Its share of the change in that rubric's score.
    """
    kind: MoveKind
    severity: NotRequired[Severity | None]
    """
    For a regression: whether it fails a build.
    """
    evidence: str
    """
    Why it has its new outcome.
    """
    causes: list[Cause]
    """
    The changes that moved it.
    """
    items: NotRequired[list[FaultItem]]
    """
    What is newly at fault on its pages, such as each dead link or lost block, up to 2,000.
    """
    onNewPages: NotRequired[bool]
    """
    Its pages are new, and fail what their siblings pass.
    """
    template: NotRequired[str | None]
    """
    For a check on pages: the template whose pages moved.
    """
    urls: NotRequired[list[str]]
    """
    For a check on pages: those that moved. The causes quote the first.
    """


class ReadinessReport(TypedDict):
    """
    A site's result on readiness-v2.
    """

    score: int | None
    """
    From 0 to 100, unless no stage was scored.
    """
    status: Status
    notes: list[str]
    """
    What the score leaves out, and why.
    """
    stages: list[StageReport]
    """
    All nine stages.
    """
    checks: list[ReadinessCheck]
    """
    The 23 checks, then each persona's journey steps.
    """
    journeys: list[JourneyReport]
    """
    Each persona's walk. Empty when no journey was recorded, or the site is not a shop.
    """
    verdicts: list[VerdictReport]
    """
    The model verdicts that the cassette holds.
    """


class Report(TypedDict):
    """
    A cassette's scores on both rubrics. It depends on nothing but the cassette.
    """

    schema: int
    """
    The version of this shape.
    """
    label: str | None
    """
    The commit or release name given to the recording.
    """
    warnings: list[str]
    """
    What a reader should know before trusting the scores.
    """
    ari: AriReport
    readiness: ReadinessReport
    products: list[Product]
    """
    What an agent would take away from each sampled product page.
    """
    site: SiteReport
    rules: list[SiteCheck]
    """
    One row for each of your own rules, template and state that was met.
    """


class Diff(TypedDict):
    """
    Which checks moved between two cassettes, by how many points, and why.
    """

    schema: int
    """
    The version of this shape.
    """
    old: Snapshot
    new: Snapshot
    warnings: list[str]
    """
    What makes the two less than comparable.
    """
    lostCoverage: NotRequired[list[str]]
    """
    The checks that the first recording decided, and whose answers never came in the second: a limiter never
    let up, or the time ran out. With any, nobody can say that the site is no worse.
    """
    doubts: NotRequired[list[Doubt]]
    """
    What else keeps anyone from saying that the site is no worse. Each message is among the warnings too.
    """
    pages: PageCounts
    ari: ScoreChange
    readiness: ScoreChange
    moves: list[Move]
    """
    The checks that moved, by rubric and id.
    """
    edits: list[PageEdit]
    """
    The pages whose content an author edited, those with the most change first.
    """
    markupChanges: int
    """
    On how many pages only the markup or the headers changed.
    """
    quiet: list[QuietChange]
    """
    Responses that really changed, and moved nothing.
    """
    products: list[ProductChange]
    """
    What changed in each product that both recordings have. That is news, and no regression.
    """


class Assessment(TypedDict):
    """
    How a site did against each expectation.
    """

    url: str
    """
    The site.
    """
    result: Decision
    results: list[Expectation]
    """
    One for each expectation.
    """
    diff: Diff | None
    """
    The comparison with the baseline, if there is one.
    """
    alerts: NotRequired[Alerts | None]
    """
    With `check --history`: each error, as new, still there or resolved.
    """
