"""Every option, declared once. The functions, the commands and the home screen derive from these.

An alias gives an option's type in Python, and its `Option` all that users are told of it. The
function that takes it gives its name and its default.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, get_args

from adjudica.api.values import Data, FilePath, People
from adjudica.base.progress import Progress

Form = Literal[
    "text",
    "path",
    "list",
    "paths",
    "comma list",
    "assignments",
    "named paths",
    "people",
    "paths by name",
    "comma lists by name",
    "expressions by name",
    "bases by name",
]
"""How a command line spells a value that is no plain number, flag, choice or string."""

READING, SPANS, PARSING = "Reading events", "Reading spans", "Tokens, sentences and heads"
BLINDING, COVERAGE = "Making unlike systems look alike", "What the humans covered"
UNMATCHED = "Unmatched events"


@dataclass(frozen=True)
class Option:
    """All that users are told of one option, on the command line and in Python."""

    help: str
    metavar: str | None = None
    form: Form | None = None
    flag: str | None = None
    """Its flags, with spaces between, if not the argument's own name."""
    group: str | None = None
    """The heading under which a command's help lists it."""
    minimum: int | None = None
    maximum: int | None = None
    choices: Sequence[str] = ()
    python: str = ""
    """What only a caller in Python needs to be told."""

    def flags(self, argument: str) -> list[str]:
        return (self.flag or f"--{argument.replace('_', '-')}").split()


def option_of(alias: object) -> Option:
    """Return the declaration in one of the aliases below."""
    option = get_args(alias)[1]
    assert isinstance(option, Option)
    return option


_BY_NAME = "Give a mapping from each name to its data."
_OR_SESSION = "Give a mapping from each name to its data, or a session for all who worked in it."
_TEXTS = "a folder of .txt, PETRARCH's sentence XML, or a table of doc_id and text"
_MATCHERS = (
    "dice-tokens, dice-heads, dice-core-heads or dice-top-heads with a threshold, as in "
    "dice-heads:0.8; no-punctuation; exact; or offsets"
)

# Sessions and teams.
SessionName = Annotated[
    str | Path, Option("A path, or a bare name under sessions/.", "SESSION", "text")
]
Judges = Annotated[
    Iterable[str],
    Option(
        "A judge. Repeat for each one.", "NAME", "list", "--judge", python="Give a list of names."
    ),
]
Double = Annotated[
    float, Option("The share of items that a second judge also sees.", minimum=0, maximum=1)
]
Seed = Annotated[
    int | None,
    Option("Fixes every random choice. Default: a new one, which a session keeps secret.", "N"),
]
Training = Annotated[
    Data | None,
    Option("Examples to practise on, from `adjudica export SESSION training`.", "FILE", "path"),
]
UnixGroup = Annotated[str | None, Option("Let this Unix group read items and write journals.", "G")]
OnProgress = Annotated[
    Progress, Option("Long work calls this with its stage, and with the share done or None.")
]
JudgeName = Annotated[str, Option("The judge's name.", "NAME")]
IsMachine = Annotated[
    bool, Option("The judge is a model, whose imported verdicts are scored against the judges'.")
]
ModelEvents = Annotated[
    int | str | None,
    Option(
        "A model's own draw: events for each system, or `all`. Default: the judges' draw alone.",
        "N|all",
        "text",
    ),
]
Giver = Annotated[str, Option("The judge who gives up work.", "NAME", flag="--from")]
Taker = Annotated[str, Option("The judge who takes it on.", "NAME", flag="--to")]
Supervisor = Annotated[str, Option("Your name, for the record.", "NAME", flag="--as")]
OnlyCodes = Annotated[Iterable[str], Option("Only this code. Default: all.", "C", "list", "--code")]
Examples = Annotated[
    Data, Option("The file from `adjudica export SESSION training`.", "FILE", "path")
]

# Any input.
Encoding = Annotated[
    str | None,
    Option("The encoding of any file that is not Unicode. cp1252 is usual for Excel.", "NAME"),
]
Sheets = Annotated[
    Iterable[str],
    Option(
        "A workbook's sheet, or '*' for all, in every input or in NAME's. Repeat for more.",
        "[NAME:]SHEET",
        "list",
        "--sheet",
    ),
]
Missing = Annotated[
    Iterable[str] | None,
    Option(
        "What stands for no value, or '' for nothing. Default: NA, NULL, NaN and the like.",
        "WORD,...",
        "comma list",
    ),
]
ExactIds = Annotated[
    bool, Option("The document ids are right, though they look rounded by a spreadsheet.")
]
PoolFiles = Annotated[
    bool, Option("The files under one name are parts of one output, though they share documents.")
]
Columns = Annotated[
    Mapping[str, str | int] | None,
    Option(
        "A field's header, column number or JMESPath, such as doc_id=aid, in every input or "
        "in NAME's.",
        "[NAME:]FIELD=WHERE",
        "assignments",
        "--column",
        python='Give a mapping, as in {"doc_id": "aid"}.',
    ),
]
Documents = Annotated[
    Data | None,
    Option(
        f"The texts, for inputs that lack them: {_TEXTS}.",
        "PATH",
        "path",
        python="A mapping from id to text will do.",
    ),
]
FurtherDocuments = Annotated[
    Data | None,
    Option(
        f"More documents to code, or else the texts for inputs that lack them: {_TEXTS}.",
        "PATH",
        "path",
        python="A mapping from id to text will do.",
    ),
]
SourceDocuments = Annotated[
    Data,
    Option(
        f"The documents: {_TEXTS}.", "PATH", "path", python="A mapping from id to text will do."
    ),
]

# Events.
Systems = Annotated[
    Mapping[str, Data] | None,
    Option(
        "A system's events. Repeat a name for more files.",
        "NAME=FILE",
        "named paths",
        "--system",
        python=_BY_NAME,
    ),
]
Each = Annotated[
    str | Mapping[str, str] | None,
    Option(
        "The JMESPath from a record to its events.",
        "[NAME:]PATH",
        "expressions by name",
        group=READING,
        python="A mapping gives one for each input.",
    ),
]
Roles = Annotated[
    Mapping[str, str | int] | None,
    Option(
        "Where an argument stands, such as Agent=3. Repeat for each role.",
        "[NAME:]ROLE=WHERE",
        "assignments",
        "--role",
        READING,
        python='Give a mapping, as in {"Agent": 3}.',
    ),
]
SentenceBases = Annotated[
    int | Mapping[str, int] | None,
    Option(
        "The number of a document's first sentence. Default: 1, unless there is a 0.",
        "[NAME:]0|1",
        "bases by name",
        "--sentence-base",
        READING,
        python="A mapping gives one for each input.",
    ),
]
FirstSentences = Annotated[
    int | None, Option("Use only a document's first N sentences.", "N", group=READING, minimum=1)
]
ExcludeCodes = Annotated[
    Iterable[str],
    Option(
        "Leave out this code and its subcodes. Repeat for more.",
        "C",
        "comma list",
        "--exclude-code",
        READING,
    ),
]
IgnoreUnread = Annotated[
    bool, Option("Pass over keys that look like types, triggers or arguments.", group=READING)
]
TopLevelCodes = Annotated[
    bool, Option("Where 20 could be 020 without its zero, it is 20.", group=READING)
]
LostZeros = Annotated[
    Iterable[str],
    Option(
        "NAME's codes were saved as numbers, so 20 is 020. Repeat for more.",
        "NAME",
        "list",
        group=READING,
    ),
]
OntologyName = Annotated[
    FilePath | None,
    Option(
        "The types and roles: cameo, plover, auto or a file. Default: CAMEO, or auto for "
        "events that mostly have other types. For spans, a file of the labels' guidelines.",
        "NAME|FILE",
        "path",
        group=READING,
    ),
]

# The draw.
PerCode = Annotated[
    int | str | None,
    Option(
        "Events for each code and system, or `all`. A new session's default: 500.", "N|all", "text"
    ),
]
Budget = Annotated[
    int | None,
    Option("Events for each system, spread to narrow its interval most.", "N", minimum=1),
]
MinPerCode = Annotated[
    int | None,
    Option("The least that a budget gives a code. A new session's default: 50.", "K", minimum=1),
]
TargetMargin = Annotated[
    float | None,
    Option("Draw enough for an overall interval of X each way: 0.02, or 2 for two points.", "X"),
]
DryRun = Annotated[bool, Option("Make nothing; show each design's items, hours and intervals.")]
JudgingOrder = Annotated[
    Literal["shuffled", "document", "rounds"] | None,
    Option(
        "A code at a time, shuffled (the default) or by document. Or every code in small "
        "rounds, to stop once the ranking is settled."
    ),
]
Conditions = Annotated[
    bool,
    Option(
        "The systems are one system's output on the original documents (first) and on "
        "translations. By default all events are then drawn, in document order."
    ),
]
AskSubcode = Annotated[bool, Option("Ask for the subcode as a question of its own.")]
PlainText = Annotated[
    bool | None,
    Option(
        "Show every sentence in one untokenised form. By default, where the systems differ in it.",
        flag="--plain-text/--no-plain-text",
        group=BLINDING,
    ),
]
ActorNameTable = Annotated[
    Data | None,
    Option(
        "Rename actors by a table with the columns actor and display.",
        "FILE",
        "path",
        group=BLINDING,
        python="A mapping from actor to display will do.",
    ),
]
SpellActors = Annotated[
    bool | None,
    Option(
        "Spell out CAMEO actor codes: ISRMIL as Military (Israel). By default, where only some "
        "inputs have codes.",
        flag="--spell-actors/--no-spell-actors",
        group=BLINDING,
    ),
]
Retire = Annotated[
    Iterable[str],
    Option(
        "Take this system out of the reports and the queue. Its verdicts stay, to be reused.",
        "NAME",
        "comma list",
    ),
]
MovedGold = Annotated[
    Mapping[str, Data] | None,
    Option(
        "Where the gold of a session from `score events` is now, if it has moved.",
        "NAME=PATH",
        "named paths",
        python=_BY_NAME,
    ),
]
TrialSystems = Annotated[
    Mapping[str, Data] | None,
    Option(
        "Report as if this system were added. The session is not changed.",
        "NAME=FILE",
        "named paths",
        "--system",
        python=_BY_NAME,
    ),
]
DespitePackets = Annotated[
    bool, Option("Add a system while a packet is out, though no repeats can hide its items.")
]

# Annotators and their spans.
Annotators = Annotated[
    People | None,
    Option(
        "One annotator's file, folder or session; repeat for each. Or a coding session alone.",
        "NAME=PATH",
        "people",
        "--annotator",
        python=_OR_SESSION,
    ),
]
TeamExports = Annotated[
    Data | None, Option("A whole team: an export, or a folder of their files.", "PATH", "paths")
]
KeepLabels = Annotated[
    Iterable[str], Option("Keep only spans with this label.", "L", "list", "--label", SPANS)
]
Layer = Annotated[str | None, Option("In WebAnno TSV and UIMA: the layer.", "NAME", group=SPANS)]
Feature = Annotated[
    str | None,
    Option("The feature that holds the label, or one for each layer.", "NAME,...", group=SPANS),
]
UnmarkedDocuments = Annotated[
    Literal["empty", "unread"] | None,
    Option(
        "What a document with no spans is, where its file does not say whether it was read.",
        group=SPANS,
    ),
]
DuplicateDocuments = Annotated[
    Literal["pool", "last"] | None,
    Option("Where an annotator has a document twice: take all spans, or the last.", group=SPANS),
]
SameLabel = Annotated[bool, Option("Pair only spans with equal labels.", group=SPANS)]
AsEvents = Annotated[bool, Option("Take the events of files that hold spans too.", group=READING)]
Model = Annotated[
    str | None,
    Option(
        "A spaCy model, or blank:en for tokens alone. Default: en_core_web_sm where a parse "
        "is needed.",
        "NAME",
        group=PARSING,
    ),
]
Parses = Annotated[
    FilePath | None,
    Option(
        "A folder of CoNLL-U or Alpino files named by document, in place of a model.",
        "DIR",
        "path",
        group=PARSING,
    ),
]
SampleSentences = Annotated[
    int | None, Option("Judge the pairs of N random sentences. Default: all.", "N", minimum=1)
]
AcceptRule = Annotated[
    Literal["unanimous", "majority"], Option("What goes into the gold without a curator.")
]
LoneDocuments = Annotated[
    bool,
    Option("Put the documents that only one annotator finished in the curated gold, unchecked."),
]
AgreementMatcher = Annotated[
    str | None,
    Option(
        f"When two overlapping spans match: {_MATCHERS}. Default: exact for events; for spans "
        "dice-heads:0.8, or on tokens if there are no heads.",
        "NAME[:T]",
    ),
]

# Scores against gold, and recall.
Gold = Annotated[
    People,
    Option(
        "A person's gold: a file, folder or session. Repeat for more.",
        "NAME=PATH",
        "people",
        python=_OR_SESSION,
    ),
]
OptionalGold = Annotated[People | None, option_of(Gold)]
ScoredSystems = Annotated[
    People | None,
    Option(
        "A system's output. Repeat for each one.",
        "NAME=PATH",
        "people",
        "--system",
        python=_OR_SESSION,
    ),
]
ScoringMatcher = Annotated[
    str | Path | None,
    Option(
        f"When two overlapping spans match: {_MATCHERS}. Or a span session, for the one that "
        "it recommends. Default: offsets.",
        "NAME[:T]|SESSION",
        "text",
    ),
]
UnmatchedSession = Annotated[
    str | Path | None,
    Option(
        "Make a session in which the judges get the systems' events that the gold lacks.",
        "SESSION",
        "text",
        group=UNMATCHED,
    ),
]
RecordedSeed = Annotated[
    int | None, Option("Is recorded in the signature. No score depends on it.", "N")
]
OptionalDouble = Annotated[
    float | None, Option(f"{option_of(Double).help} Default: 0.1.", minimum=0, maximum=1)
]
RecallCriterion = Annotated[
    Literal["primary", "codes", "proposed", "sentence", "document"],
    Option(
        "For the tables by code and for what counts as unmatched: primary, codes, proposed, "
        "sentence or document.",
        "NAME",
    ),
]
Proposer = Annotated[
    str | None, Option("Of several systems, the one that proposed the gold's actors.", "SYSTEM")
]
AllCodes = Annotated[bool, Option("Keep CAMEO's 010, 012 and 013 too.")]
Covered = Annotated[
    Mapping[str, Data] | Data | None,
    Option(
        "What NAME, or each gold coder, read: a table of doc_id, with a code beside each "
        "targeted document, or a folder of .txt.",
        "[NAME=]FILE",
        "paths by name",
        group=COVERAGE,
        python="A mapping gives one for each coder.",
    ),
]
CoveredCodes = Annotated[
    Mapping[str, Iterable[str]] | Iterable[str] | None,
    Option(
        "The top-level codes that were looked for. Default: all.",
        "[NAME=]C,C",
        "comma lists by name",
        group=COVERAGE,
        python="A mapping gives them for each coder.",
    ),
]
ListUnmatched = Annotated[
    bool,
    Option(
        "List the unmatched events in the report, beside their sentence and near misses.",
        group=UNMATCHED,
    ),
]
UnmatchedFile = Annotated[
    FilePath | None,
    Option("Write that list as .csv, .xlsx or .jsonl.", "FILE", "path", group=UNMATCHED),
]
ModelJudge = Annotated[
    str, Option("The model's name in the session, from `team add --machine`.", "NAME", flag="--as")
]
ServedModel = Annotated[str, Option("The model's name at the server.", "MODEL")]
ServerUrl = Annotated[
    str,
    Option("The base of an OpenAI-compatible server. Its key is read from OPENAI_API_KEY.", "URL"),
]
ParallelRequests = Annotated[
    int, Option("How many requests at a time.", "N", minimum=1, maximum=256)
]
RequestTimeout = Annotated[int, Option("How long to wait for one answer.", "SECONDS", minimum=1)]
CountOnly = Annotated[bool, Option("Say how many items would go where, and send none.")]
GateBaseline = Annotated[
    str | None,
    Option(
        "Gate the other systems against this one. A command exits 3 on a fail, 4 if undecided.",
        "NAME",
    ),
]
MaxDrop = Annotated[
    float | None,
    Option("The drop from the baseline that the gate tolerates. Default: 0.02.", "SHARE"),
]
ErrorsFile = Annotated[
    FilePath | None,
    Option("Write each miss and false prediction, as .csv, .xlsx or .jsonl.", "FILE", "path"),
]
SetAsideFile = Annotated[
    FilePath | None,
    Option(
        "Write each row that was set aside, with its line and reason.",
        "FILE",
        "path",
        group=READING,
    ),
]

# Coding, and actor codes.
MarkLabels = Annotated[
    Iterable[str],
    Option(
        "Mark spans with this label, and no events. Repeat for each one, or give * for all of "
        "an ontology's.",
        "L",
        "list",
        "--label",
    ),
]
SampleDocuments = Annotated[
    int | None, Option("Deal only so many documents, drawn at random.", "N", minimum=1)
]
CodedEvents = Annotated[
    People,
    Option(
        "A coder's events, with any proposed actors; or a session.",
        "NAME=FILE",
        "people",
        python=_OR_SESSION,
    ),
]
ActorList = Annotated[
    Data,
    Option(
        "The dictionary: a .txt of names, or a table with `actor`.",
        "FILE",
        "path",
        python="A list of names will do.",
    ),
]
AgentList = Annotated[
    Data | None,
    Option(
        "The dictionary of agents: a .txt of names, or a table with `agent`.",
        "FILE",
        "path",
        python="A list of names will do.",
    ),
]
HideProposal = Annotated[
    bool, Option("Have judges code from scratch, free of the proposal's bias.")
]

# Choosing documents.
TableOutput = Annotated[
    FilePath,
    Option("The table to write: .jsonl, .csv, .tsv or .xlsx.", "FILE", "path", "--output -o"),
]
DroppedFile = Annotated[
    FilePath | None,
    Option(
        "Where to say what covered each dropped document. Default: beside the output.",
        "FILE",
        "path",
    ),
]
RareCodes = Annotated[
    Iterable[str],
    Option(
        "A top-level code to target. Default: the less common ones.", "C", "comma list", "--code"
    ),
]
FewerThan = Annotated[
    int,
    Option(
        "A code is less common if the first gold coder found it in fewer documents.", "N", minimum=1
    ),
]
KeywordsPerCode = Annotated[int, Option("Keywords for each code.", "N", minimum=1)]
Keywords = Annotated[
    Data, Option("A table of code and keyword, as `corpus keywords` writes.", "FILE", "path")
]
ExcludeDocuments = Annotated[
    Data | None,
    Option("A table of doc_ids not to draw, or a session of those already coded.", "FILE", "paths"),
]
DocumentsPerCode = Annotated[
    int, Option("Documents for each code.", "N", minimum=1, maximum=1_000_000)
]

# Looking into files.
InspectedPath = Annotated[
    Data,
    Option(
        "A file, a folder, a zip or a session.", "PATH", "path", python="Data in memory will do."
    ),
]
EventFiles = Annotated[Data, Option("Files of events.", "PATH...", "paths")]
OntologyOutput = Annotated[FilePath, Option("A new .toml file.", "FILE", "path", "--output -o")]
DemoKind = Annotated[
    Literal["events", "roles", "spans", "curation", "coding", "files"],
    Option("The task to try, or `files` to write the sample inputs."),
]
Ratings = Annotated[
    Data,
    Option(
        "Each item's ratings, as a list in the judges' order or as a mapping by judge; or a "
        "frame with a column for each judge."
    ),
]

# Results in and out.
HalfCredit = Annotated[bool, Option("Leave rulings out: a disagreement earns one half.")]
ExportKind = Annotated[
    Literal[
        "items",
        "decisions",
        "history",
        "gold",
        "training",
        "archive",
        "corpus",
        "corrections",
        "events",
        "spans",
    ],
    Option("What to export."),
]
ExportOutput = Annotated[
    FilePath | None,
    Option(
        ".jsonl, .csv, .tsv, .xlsx or TinyDB .json. A corpus may be a folder.",
        "FILE",
        "path",
        "--output -o",
    ),
]
ExportJudge = Annotated[
    str | None, Option("One judge's items, blind, or their decisions, events or spans.", "NAME")
]
ExportCoder = Annotated[str | None, Option("With an actor session's gold: whose events.", "NAME")]
CorpusFormat = Annotated[
    str | None,
    Option(
        "The format of a corpus. Default: the one that came in.",
        choices=(
            "brat",
            "webanno",
            "xmi",
            "uima-json",
            "label-studio",
            "prodigy",
            "doccano",
            "bio",
            "jsonl",
            "docbin",
        ),
    ),
]
Without = Annotated[
    Iterable[str],
    Option(
        "With corpus: leave out its attributes, relations, events or chains. Repeat for more.",
        "KIND",
        "list",
    ),
]
UnresolvedSites = Annotated[
    Literal["refuse", "drop"], Option("With corpus: what to do about undecided sites.")
]
DecisionTable = Annotated[Data, Option("A table of item, judge and verdict.", "FILE", "path")]
ImportJudge = Annotated[str | None, Option("Whose verdicts they are, if no column says.", "NAME")]
Force = Annotated[
    bool,
    Option(
        "Replace even a read-only file, an input, or a table of verdicts that were not imported."
    ),
]
PacketOutput = Annotated[FilePath, Option("The packet's folder.", "DIR", "path", "--output -o")]
Packets = Annotated[
    FilePath | Iterable[FilePath], Option("Packets that came back.", "DIR...", "paths")
]
Archive = Annotated[
    FilePath, Option("The file from `adjudica export SESSION archive`.", "ARCHIVE", "path")
]
Repair = Annotated[bool, Option("Set damaged lines aside, and take in conflicted copies.")]

# Serving.
Host = Annotated[
    str,
    Option(
        "The address to listen on. Any but loopback needs --cert and --key, or --public-url.",
        "ADDRESS",
    ),
]
Port = Annotated[int, Option("The port, or 0 for any that is free.", "N", minimum=0, maximum=65535)]
Certificate = Annotated[
    FilePath | None, Option("This server's certificate chain for https, in PEM.", "FILE", "path")
]
PrivateKey = Annotated[
    FilePath | None, Option("The certificate's private key, in PEM.", "FILE", "path")
]
PublicUrl = Annotated[
    str | None, Option("The https address at which judges reach a proxy in front.", "URL")
]
