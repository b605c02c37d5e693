// biome-ignore-all format: generated
// The results of sitetape. `packages/tools types` generates this file from the schemas.

export type Result = Report | Diff | Assessment | PageReading | PageSize;
/**
 * An ARI-100 grade. A better grade is greater.
 */
export type Grade = "F" | "D" | "C" | "B" | "A" | "A+";
/**
 * An ARI-100 level. It comes from checks, never from the score. In JSON it is its number.
 */
export type Level = number;
/**
 * An ARI-100 check's verdict.
 */
export type State = "pass" | "partial" | "fail" | "inconclusive" | "not_applicable";
/**
 * How much ARI-100 urges a check. It has no effect on the score.
 */
export type Tier = "essential" | "recommended" | "optional" | "bonus";
/**
 * What a crawler fetches pages for.
 */
export type CrawlerRole = "search" | "user" | "train" | "other";
/**
 * How the site treats a crawler.
 */
export type CrawlerVerdict = "allowed" | "blocked_robots" | "blocked_edge" | "unverifiable" | "untested";
/**
 * A readiness-v2 outcome. The first three go from best to worst.
 */
export type Status = "pass" | "warn" | "fail" | "skipped" | "error";
/**
 * A stage of readiness-v2, in the order that a shopper meets them.
 */
export type Stage =
  "discovery" | "product_data" | "price" | "inventory" | "cart" | "checkout" | "payment" | "refund" | "auth";
/**
 * Who walks the shopping journey.
 */
export type Persona = "scanner" | "browser" | "assistant" | "protocol";
/**
 * Whether a regression fails a build.
 */
export type Severity = "error" | "warning";
/**
 * How far a walk got. They are ordered from the least to the furthest.
 */
export type Milestone = "nowhere" | "home" | "product" | "cart" | "checkout";
/**
 * What is known of a rung. They are ordered from the worst to the best.
 */
export type RungState = "refused" | "unknown" | "confirmed";
/**
 * A model's judgement of whether a persona's journey reached its goal.
 */
export type JourneyVerdict = "achieved" | "partial" | "not_achieved";
/**
 * A product's stock, in the four values of a Merchant Center feed.
 */
export type Availability = "in_stock" | "out_of_stock" | "preorder" | "backorder";
/**
 * Why a comparison can't clear a site.
 */
export type DoubtReason =
  "other_site" | "missing_credential" | "pages_not_asked" | "cut_by_default_limit" | "site_not_shown";
/**
 * A set of checks: one of the two ways of scoring, or the checks that stand beside them.
 */
export type Rubric = "ari" | "readiness" | "site" | "rules";
/**
 * A check's outcome on either rubric.
 */
export type Outcome = State | Status | JourneyVerdict;
/**
 * What a move means.
 */
export type MoveKind = "regression" | "improvement" | "applicability" | "coverage" | "timing";
/**
 * A fact of a product.
 */
export type ProductField = "name" | "price" | "currency" | "availability";
/**
 * What the gate says of a site. Of several decisions, the greatest counts.
 */
export type Decision = "passed" | "undecided" | "failed";

/**
 * A cassette's scores on both rubrics. It depends on nothing but the cassette.
 */
export interface Report {
  /**
   * The version of this shape.
   */
  schema: number;
  /**
   * The commit or release name given to the recording.
   */
  label: string | null;
  /**
   * What a reader should know before trusting the scores.
   */
  warnings: string[];
  ari: AriReport;
  readiness: ReadinessReport;
  /**
   * What an agent would take away from each sampled product page.
   */
  products: Product[];
  site: SiteReport;
  /**
   * One row for each of your own rules, template and state that was met.
   */
  rules: SiteCheck[];
}
/**
 * A site's result on ARI-100.
 */
export interface AriReport {
  /**
   * Where the scan started.
   */
  url: string;
  /**
   * Home, after its redirects.
   */
  finalUrl: string;
  /**
   * When it was recorded, in RFC 3339 form.
   */
  scannedAt: string;
  /**
   * Always `ARI-100`.
   */
  engine: string;
  /**
   * From 0 to 100: the core and the bonus, under the ceiling.
   */
  score: number;
  /**
   * The weighted mean of the domains.
   */
  core: number;
  /**
   * One point for each signal, up to five.
   */
  bonus: number;
  /**
   * The checks that earned a signal.
   */
  bonusSignals: string[];
  grade: Grade;
  /**
   * The grade in words.
   */
  gradeLabel: string;
  level: Level;
  /**
   * Each level's own requirement.
   */
  levels: Rung[];
  /**
   * The weighted share of testable crawlers that are allowed.
   */
  accessScore: number | null;
  /**
   * The share of applicable accessibility rules that home passes.
   */
  a11yScore: number | null;
  a11yReport: A11YReport;
  /**
   * The two gates, and what decided them.
   */
  gates: GateReport[];
  /**
   * The eight domains.
   */
  domains: DomainReport[];
  /**
   * All 120 checks.
   */
  checks: AriCheck[];
  /**
   * The 32 crawlers.
   */
  crawlers: CrawlerReport[];
  /**
   * The checks that could earn more, by their gain.
   */
  fixes: Fix[];
  counts: Counts;
  /**
   * The share of the applicable check weight that could be decided, in percent.
   */
  coverage: number;
}
/**
 * One level of the ladder.
 */
export interface Rung {
  level: Level;
  /**
   * Its name.
   */
  name: string;
  /**
   * What it asks for.
   */
  requirement: string;
  /**
   * Whether that is met, whatever the levels below it.
   */
  met: boolean;
}
/**
 * The static accessibility rules on home. It is a floor, not an audit.
 */
export interface A11YReport {
  /**
   * The share of those that apply that pass.
   */
  score: number | null;
  /**
   * Each rule, unless home couldn't be read.
   */
  checks: {
    [k: string]: A11YCheck;
  };
  /**
   * The rules that found elements to judge.
   */
  applicable: number;
  /**
   * All the rules.
   */
  total: number;
}
/**
 * One accessibility rule's result.
 */
export interface A11YCheck {
  result: State;
  /**
   * What it found.
   */
  note: string;
}
/**
 * A gate, which takes a domain's checks out of the score when the site has no such part.
 */
export interface GateReport {
  /**
   * `interfaces` or `commerce`.
   */
  id: string;
  /**
   * Null when it can't be decided.
   */
  applies: boolean | null;
  /**
   * What decided it.
   */
  evidence: string;
  /**
   * Where that is.
   */
  sources: Source[];
}
/**
 * A place in the cassette. Its text is the site's own, so escape it before showing it.
 */
export interface Source {
  /**
   * The URL that was asked for, or `dns:NAME`.
   */
  url: string;
  /**
   * Null when there was no answer.
   */
  status: number | null;
  /**
   * The line in the decoded body, from 1.
   */
  line: number | null;
  /**
   * The start of what was read there, on one line.
   */
  excerpt: string | null;
  /**
   * Who asked, if not the browser or the scanner.
   */
  agent: string | null;
}
/**
 * One of the eight domains.
 */
export interface DomainReport {
  /**
   * Its short name.
   */
  id: string;
  /**
   * Its name in words.
   */
  name: string;
  /**
   * Its weight in the core.
   */
  weight: number;
  /**
   * From 0 to 100, if any of its checks has points.
   */
  score: number | null;
  /**
   * The checks that pass.
   */
  passed: number;
  /**
   * The checks that have points.
   */
  applicable: number;
  /**
   * All its checks.
   */
  total: number;
}
/**
 * One check's verdict.
 */
export interface AriCheck {
  /**
   * The check's permanent name.
   */
  id: string;
  /**
   * Its domain's id.
   */
  domain: string;
  /**
   * Its weight in that domain.
   */
  weight: number;
  tier: Tier;
  /**
   * What holds when it passes.
   */
  title: string;
  result: State;
  /**
   * 1, 0.5 or 0, if it was decided and applies.
   */
  points: number | null;
  /**
   * Why, in one sentence.
   */
  evidence: string;
  /**
   * What it read.
   */
  sources: Source[];
  /**
   * The check on the missing file that made this one fail too.
   */
  follows: string | null;
}
/**
 * How the site treats one crawler.
 */
export interface CrawlerReport {
  /**
   * Its robots.txt token.
   */
  ua: string;
  role: CrawlerRole;
  /**
   * Its weight in the access score.
   */
  weight: number;
  /**
   * The status that home gave it.
   */
  status: number | null;
  /**
   * Null when robots.txt is unknown.
   */
  robotsAllowed: boolean | null;
  /**
   * The robots.txt line that decided.
   */
  rule: string | null;
  verdict: CrawlerVerdict;
}
/**
 * A check that could earn more.
 */
export interface Fix {
  /**
   * The check.
   */
  id: string;
  /**
   * Its domain's id.
   */
  domain: string;
  /**
   * What holds once it is fixed.
   */
  title: string;
  /**
   * Its weight in that domain.
   */
  weight: number;
  result: State;
  /**
   * Why it is in that state.
   */
  evidence: string;
  /**
   * The check weight that it doesn't earn.
   */
  recoverable: number;
  /**
   * What to do.
   */
  prompt: string;
  /**
   * What the total would rise by, with the gates, the bonus and the ceiling.
   */
  gain: number;
}
/**
 * How many checks are in each state.
 */
export interface Counts {
  /**
   * All of them.
   */
  total: number;
  /**
   * Those with points.
   */
  applicable: number;
  /**
   * Those that pass.
   */
  pass: number;
  /**
   * Those that earn half.
   */
  partial: number;
  /**
   * Those that fail.
   */
  fail: number;
  /**
   * Those that don't apply.
   */
  notApplicable: number;
  /**
   * Those that couldn't be decided.
   */
  inconclusive: number;
}
/**
 * A site's result on readiness-v2.
 */
export interface ReadinessReport {
  /**
   * From 0 to 100, unless no stage was scored.
   */
  score: number | null;
  status: Status;
  /**
   * What the score leaves out, and why.
   */
  notes: string[];
  /**
   * All nine stages.
   */
  stages: StageReport[];
  /**
   * The 23 checks, then each persona's journey steps.
   */
  checks: ReadinessCheck[];
  /**
   * Each persona's walk. Empty when no journey was recorded, or the site is not a shop.
   */
  journeys: JourneyReport[];
  /**
   * The model verdicts that the cassette holds.
   */
  verdicts: VerdictReport[];
}
/**
 * One stage, across personas.
 */
export interface StageReport {
  id: Stage;
  /**
   * Its name in words.
   */
  name: string;
  /**
   * Its weight in the score.
   */
  weight: number;
  /**
   * The lowest of the personas' scores.
   */
  score: number | null;
  status: Status;
  /**
   * Each persona's own result.
   */
  personas: PersonaStage[];
}
/**
 * One stage for one persona.
 */
export interface PersonaStage {
  persona: Persona;
  /**
   * The mean of that persona's observations, after any verdict's cap.
   */
  score: number | null;
  status: Status;
}
/**
 * One check's or step's observation.
 */
export interface ReadinessCheck {
  /**
   * Its permanent name.
   */
  id: string;
  stage: Stage;
  persona: Persona;
  /**
   * An advisory check changes no score.
   */
  advisory: boolean;
  /**
   * From 0 to 100, unless it was skipped.
   */
  score: number | null;
  status: Status;
  /**
   * What lowered it.
   */
  findings: Finding[];
  /**
   * Why it was skipped.
   */
  reason: string | null;
  /**
   * What it read.
   */
  sources: Source[];
  /**
   * What the score would rise by with no finding here.
   */
  gain: number;
}
/**
 * One fault, with every place that shows it.
 */
export interface Finding {
  severity: Severity;
  /**
   * What is wrong.
   */
  message: string;
  /**
   * Where.
   */
  sources: Source[];
}
/**
 * What one persona added to its cart, at what price, how far it got, and what stopped it.
 */
export interface JourneyReport {
  persona: Persona;
  /**
   * The whole walk in a sentence or two. It quotes the site, so treat it as data.
   */
  story: string;
  /**
   * The name of the product that it tried to buy.
   */
  item: string | null;
  /**
   * The item's price on its page, as an exact decimal such as `8.50`.
   */
  price: string | null;
  /**
   * The price of one unit in the cart, where the cart shows it.
   */
  cartPrice: string | null;
  /**
   * An ISO 4217 code.
   */
  currency: string | null;
  reached: Milestone;
  /**
   * What is known of each step. `None` for the `protocol` persona.
   */
  ladder: Ladder | null;
  /**
   * Why it got no further, or what a guest without scripts can't do there. `None` when nothing stood in its way.
   */
  obstacle: string | null;
  /**
   * The shop's own words where it stopped.
   */
  shopSaid: string | null;
}
/**
 * The rungs of a walk. To get less far than in the baseline is a regression, whatever the steps' statuses.
 */
export interface Ladder {
  found: RungState;
  added: RungState;
  inCart: RungState;
  atCheckout: RungState;
  asGuest: RungState;
  wayToPay: RungState;
}
/**
 * A model's verdict on one persona's journey.
 */
export interface VerdictReport {
  persona: Persona;
  verdict: JourneyVerdict;
  /**
   * The model's reason.
   */
  reason: string | null;
  /**
   * The model's name.
   */
  model: string | null;
}
/**
 * A product as its page's markup gives it, or else its text.
 */
export interface Product {
  /**
   * The page.
   */
  url: string;
  /**
   * The product's name.
   */
  name: string | null;
  /**
   * An exact decimal, such as `8.50`.
   */
  price: string | null;
  /**
   * An ISO 4217 code.
   */
  currency: string | null;
  /**
   * Whether it can be bought.
   */
  availability: Availability | null;
}
/**
 * The site's pages and templates, and the checks on them. They earn no points.
 */
export interface SiteReport {
  /**
   * How many pages the recording found, with those that it recorded. A dead link or a redirect is none.
   */
  found: number;
  /**
   * How many it recorded.
   */
  recorded: number;
  /**
   * The patterns of the calendars, facets and other endless spaces where the crawl stopped.
   */
  endless: string[];
  /**
   * The templates, in the order of their ids.
   */
  templates: TemplateReport[];
  /**
   * The recorded pages, dead links and redirects, in the order of their paths.
   */
  pages: PageReport[];
  /**
   * One row for each check, template and state that was met.
   */
  checks: SiteCheck[];
}
/**
 * The pages whose URLs share a pattern.
 */
export interface TemplateReport {
  /**
   * The pattern, such as `/docs/*`.
   */
  id: string;
  /**
   * How many of its pages were found.
   */
  found: number;
  /**
   * How many were recorded.
   */
  recorded: number;
}
/**
 * One recorded page.
 */
export interface PageReport {
  /**
   * The URL that was asked for.
   */
  url: string;
  /**
   * Its template's id.
   */
  template: string;
  /**
   * Each check's state. A page that redirects to another recorded page has `page.served` alone.
   */
  checks: {
    [k: string]: State;
  };
}
/**
 * The pages of one template that have one state on one check.
 */
export interface SiteCheck {
  /**
   * The check's permanent name.
   */
  id: string;
  /**
   * Null for a check that is judged once for the site.
   */
  template: string | null;
  result: State;
  /**
   * How many pages have it. It is 0 for a check that is judged once for the site.
   */
  pages: number;
  /**
   * Why the first of them has it, in one sentence.
   */
  evidence: string;
  /**
   * What the check read on that page.
   */
  sources: Source[];
  /**
   * What is at fault on these pages, such as each dead link, with the first place that has it. Up to 500.
   */
  items?: FaultItem[];
}
/**
 * One thing at fault, such as a dead link. Its text is the site's own, so escape it before showing it.
 */
export interface FaultItem {
  /**
   * What is wrong with it.
   */
  message: string;
  at: Source;
  /**
   * For a page that is gone: the path that has its content now.
   */
  movedTo?: string | null;
  /**
   * The place to edit, if `check` ran in a git repository and could tell.
   */
  source?: SourceLine | null;
}
/**
 * A line of a file in the site's repository.
 */
export interface SourceLine {
  /**
   * The file's path from the repository's root, with forward slashes.
   */
  file: string;
  /**
   * From 1. For lines that were deleted, it is where they stood.
   */
  line: number;
}
/**
 * Which checks moved between two cassettes, by how many points, and why.
 */
export interface Diff {
  /**
   * The version of this shape.
   */
  schema: number;
  old: Snapshot;
  new: Snapshot;
  /**
   * What makes the two less than comparable.
   */
  warnings: string[];
  /**
   * The checks that the first recording decided, and whose answers never came in the second: a limiter never
   * let up, or the time ran out. With any, nobody can say that the site is no worse.
   */
  lostCoverage?: string[];
  /**
   * What else keeps anyone from saying that the site is no worse. Each message is among the warnings too.
   */
  doubts?: Doubt[];
  pages: PageCounts;
  ari: ScoreChange;
  readiness: ScoreChange;
  /**
   * The checks that moved, by rubric and id.
   */
  moves: Move[];
  /**
   * The pages whose content an author edited, those with the most change first.
   */
  edits: PageEdit[];
  /**
   * On how many pages only the markup or the headers changed.
   */
  markupChanges: number;
  /**
   * Responses that really changed, and moved nothing.
   */
  quiet: QuietChange[];
  /**
   * What changed in each product that both recordings have. That is news, and no regression.
   */
  products: ProductChange[];
}
/**
 * One recording, in brief.
 */
export interface Snapshot {
  /**
   * Where it started.
   */
  url: string;
  /**
   * Its commit or release name.
   */
  label: string | null;
  /**
   * When it was made, in RFC 3339 form.
   */
  recordedAt: string;
  grade: Grade;
  level: Level;
}
/**
 * A reason why a comparison can't clear a site, though no check regressed.
 */
export interface Doubt {
  reason: DoubtReason;
  /**
   * What happened, and what to do.
   */
  message: string;
}
/**
 * How much of a site a comparison looked at.
 */
export interface PageCounts {
  /**
   * The pages of the first recording whose fate the second shows, and the pages that are new.
   */
  compared: number;
  /**
   * The pages that either recording found.
   */
  total: number;
}
/**
 * One rubric's scores. Its moves' points and its adjustments add up to `delta`.
 */
export interface ScoreChange {
  /**
   * Null if the first cassette has no score on this rubric.
   */
  before: number | null;
  /**
   * Null if the second has none.
   */
  after: number | null;
  /**
   * Null unless both have one.
   */
  delta: number | null;
  /**
   * The part of the change that belongs to no check.
   */
  adjustments: Adjustment[];
}
/**
 * Points that the arithmetic adds or takes.
 */
export interface Adjustment {
  /**
   * `rounding`, `bonus cap` or `ceiling`.
   */
  reason: string;
  /**
   * Its share of the change.
   */
  points: number;
}
/**
 * A check whose outcome differs.
 */
export interface Move {
  rubric: Rubric;
  /**
   * The check, or `verdict` for a model's verdict.
   */
  id: string;
  /**
   * Who observed it, on readiness-v2.
   */
  persona?: Persona | null;
  before: Outcome;
  after: Outcome;
  /**
   * Its share of the change in that rubric's score.
   */
  points: number;
  kind: MoveKind;
  /**
   * For a regression: whether it fails a build.
   */
  severity?: Severity | null;
  /**
   * Why it has its new outcome.
   */
  evidence: string;
  /**
   * The changes that moved it.
   */
  causes: Cause[];
  /**
   * What is newly at fault on its pages, such as each dead link or lost block, up to 2,000.
   */
  items?: FaultItem[];
  /**
   * Its pages are new, and fail what their siblings pass.
   */
  onNewPages?: boolean;
  /**
   * For a check on pages: the template whose pages moved.
   */
  template?: string | null;
  /**
   * For a check on pages: those that moved. The causes quote the first.
   */
  urls?: string[];
}
/**
 * One change in one response. Its text is the site's own, so escape it before showing it.
 */
export interface Cause {
  /**
   * The response's URL, or `dns:NAME`.
   */
  url: string;
  /**
   * Its path, with the line or the part that changed.
   */
  place: string;
  /**
   * The change in a few words.
   */
  summary: string;
  /**
   * What the first cassette had there.
   */
  removed: string;
  /**
   * What the second has.
   */
  added: string;
  /**
   * The place to edit, if `check` ran in a git repository and could tell.
   */
  source?: SourceLine | null;
}
/**
 * A page whose reading changed, with no loss. Its text is the site's own, so escape it before showing it.
 */
export interface PageEdit {
  /**
   * The page.
   */
  url: string;
  /**
   * Its path, and which blocks went and came.
   */
  summary: string;
  /**
   * The text of the blocks that went. Only the first 50 pages have it.
   */
  removed: string;
  /**
   * The text of those that came.
   */
  added: string;
}
/**
 * A response that changed without moving a check.
 */
export interface QuietChange {
  /**
   * Its URL.
   */
  url: string;
  /**
   * What changed.
   */
  summary: string;
  /**
   * What the first cassette had at each change, one after another.
   */
  removed: string;
  /**
   * What the second has there.
   */
  added: string;
  /**
   * The recorded pages that it is about, if it is about pages.
   */
  urls?: string[];
}
/**
 * One fact of one product that differs. Its text is the site's own, so escape it before showing it.
 */
export interface ProductChange {
  /**
   * The product's page.
   */
  url: string;
  field: ProductField;
  /**
   * What the first cassette says. Null if it is unknown.
   */
  before: string | null;
  /**
   * What the second says.
   */
  after: string | null;
}
/**
 * How a site did against each expectation.
 */
export interface Assessment {
  /**
   * The site.
   */
  url: string;
  result: Decision;
  /**
   * One for each expectation.
   */
  results: Expectation[];
  /**
   * The comparison with the baseline, if there is one.
   */
  diff: Diff | null;
  /**
   * With `check --history`: each error, as new, still there or resolved.
   */
  alerts?: Alerts | null;
}
/**
 * One expectation, and how it came out.
 */
export interface Expectation {
  /**
   * What was expected, such as `ARI-100 at least 85`.
   */
  name: string;
  /**
   * Whether it holds, or is accepted.
   */
  met: boolean;
  /**
   * What was found.
   */
  found: string;
  /**
   * Why its failure is accepted, if it is.
   */
  accepted: string | null;
  /**
   * For one that is not met: the evidence, and what to do.
   */
  details: string[];
}
/**
 * The errors of `check --history`, by whether the run before had them too.
 */
export interface Alerts {
  /**
   * Errors that the run before didn't have.
   */
  new: Alert[];
  /**
   * Errors that both runs have.
   */
  still: Alert[];
  /**
   * Errors of the run before that are gone.
   */
  resolved: Alert[];
}
/**
 * One error on a watched site. Its text may be the site's own, so escape it before showing it.
 */
export interface Alert {
  /**
   * The check's id, `outage` when the site is down, or the name of another expectation.
   */
  check: string;
  /**
   * The page, unless the error is about the site as a whole.
   */
  page: string | null;
  /**
   * What is wrong.
   */
  message: string;
}
/**
 * A page's main content. Its text is the site's own, so escape it before showing it.
 */
export interface PageReading {
  /**
   * The page, after any redirect.
   */
  url: string;
  /**
   * All its blocks as Markdown.
   */
  markdown: string;
  /**
   * Its blocks, in order.
   */
  blocks: ReadBlock[];
}
/**
 * One block of a page's reading.
 */
export interface ReadBlock {
  /**
   * `heading`, `paragraph`, `list item`, `code block`, `table row` or `image`.
   */
  kind: string;
  /**
   * With white space collapsed, except in code.
   */
  text: string;
  /**
   * The line of the response that it starts on, from 1.
   */
  line: number;
  /**
   * Where it starts in the decoded body, in bytes.
   */
  start: number;
  /**
   * Where it ends there.
   */
  end: number;
}
/**
 * How long each form of a page is.
 */
export interface PageSize {
  /**
   * The page.
   */
  url: string;
  html: Length;
  reading: Length;
  /**
   * Null if it has no twin.
   */
  twin: Length | null;
}
/**
 * The length of a text.
 */
export interface Length {
  /**
   * Its characters.
   */
  characters: number;
  /**
   * An estimate: a token for four bytes of UTF-8.
   */
  tokens: number;
}
