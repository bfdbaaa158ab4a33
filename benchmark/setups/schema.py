"""What a registry file may say."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, model_validator

Split = Literal["train", "val", "test"]
SPLITS: tuple[Split, ...] = ("train", "val", "test")

# Names become file names, and stand between the separators of an entry's name.
Name = Annotated[str, StringConstraints(pattern=r"^\w[\w.-]*$", max_length=100)]
Share = Annotated[float, Field(gt=0, lt=1)]
Spec = str | dict[str, Any]  # "timm:size=160" or {plugin: timm, size: 160}
Overrides = dict[str, dict[str, Any]]  # parameters by preset or plugin
OneOrMore = BeforeValidator(lambda value: value if isinstance(value, list) else [value])


class Model(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, defer_build=True)


class SplitRule(Model):
    seed: int = 0
    test: Share = 0.2  # of the patients, where the publisher names no test set
    val: Share = 0.1  # likewise
    official: dict[Split, Split] | None = None  # the publisher's splits to use, and as what
    parts: dict[Name, Share] = {}  # named shares of train, for `fit_on`

    @model_validator(mode="after")
    def _adds_up(self) -> Self:
        if self.test + self.val >= 1:
            raise ValueError("test and val leave nothing for train")
        if self.parts and ("train" in self.parts or abs(sum(self.parts.values()) - 1) > 1e-9):
            raise ValueError("parts must add up to 1, and none may be called train")
        return self


class Setup(Model):
    description: str = ""
    dataset: Annotated[list[Spec], OneOrMore, Field(min_length=1)]
    test_dataset: Annotated[list[Spec], OneOrMore] = []
    labels: Annotated[list[str], OneOrMore, Field(min_length=1)]
    uncertain: Literal["positive", "negative", "ignore"] = "ignore"
    blank: Literal["negative", "drop"] = "drop"
    view: Literal["any", "frontal", "lateral", "PA", "AP", "pair"] = "any"
    one_per_patient: bool = False
    exclude: str | None = None
    split: SplitRule = Field(default_factory=SplitRule)
    full_size: int | None = None  # the images that its datasets hold when they are whole
    overrides: Overrides = {}

    _folder: Path = Path()  # of its registry file


class Grid(Model):
    """Every encoder with every head, as on the command line."""

    encoders: Annotated[list[str], OneOrMore] = []
    heads: Annotated[list[str], OneOrMore] = []
    ensemblers: Annotated[list[str], OneOrMore] = []


class Ensemble(Model):
    ensembler: str
    members: Annotated[list[str], Field(min_length=2)]  # "encoder+head", or an ensemble's name


class Column(Model):
    heading: str
    metric: str  # a board's metric, or one of an encoder's diagnostics
    label: Annotated[list[str], OneOrMore] = []  # its names on different setups; if absent, the mean over labels


class Row(Model):
    name: str
    entry: str
    published: list[float | None] = []  # one for each column


class PaperTable(Model):
    title: str
    note: str = ""
    columns: list[Column]
    rows: list[Row]


class Comparison(Model):
    a: str
    b: str
    published: str = ""


class Suite(Model):
    description: str = ""
    setup: Name | None = None  # its home
    trial: Name | None = None  # a setup that needs no data
    includes: list[Name] = []  # other suites, each on its own home
    grids: list[Grid] = []
    ensembles: dict[Name, Ensemble] = {}
    fit_on: dict[Literal["encoder", "head"], Name] = {}  # used on setups that name these parts
    data: str = ""  # the data behind the published figures
    tables: list[PaperTable] = []
    comparisons: list[Comparison] = []
    curves: list[str] = []  # entries whose confusion matrix and threshold curves the suite's page shows


class Registry(Model):
    default_setup: Name | None = None
    baselines: dict[str, str] = {}  # "encoder+head" entries that every run adds
    suites: dict[Name, Suite] = {}
    setups: dict[Name, Setup] = {}
    encoders: dict[Name, Spec] = {}
    heads: dict[Name, Spec] = {}
    ensemblers: dict[Name, Spec] = {}
    pretraining: dict[str, list[str]] = {}  # the datasets behind an entry or encoder that does not say
    budgets: dict[Name, Overrides] = {}
