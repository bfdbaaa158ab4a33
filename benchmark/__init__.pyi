# The public names. __init__.py reads this list, and loads each name on first use.
from .api.browsing import list_names as list_names, show as show
from .api.cache import cache_info as cache_info, prune_cache as prune_cache
from .api.checking import check as check
from .api.data import check_data as check_data, export_splits as export_splits, fetch as fetch
from .api.embedding import embed as embed
from .api.importing import import_predictions as import_predictions
from .api.prediction import predict as predict
from .api.publishing import publish as publish
from .api.results import compare as compare, leaderboard as leaderboard, render as render, sql as sql
from .api.running import Outcome as Outcome, run as run
from .api.scaffold import new as new
from .api.starter import init as init
from .contracts.classifier import Classifier as Classifier
from .contracts.dataset import (
    NEGATIVE as NEGATIVE,
    POSITIVE as POSITIVE,
    UNCERTAIN as UNCERTAIN,
    Dataset as Dataset,
    Download as Download,
    Guess as Guess,
    Manifest as Manifest,
)
from .contracts.encoder import (
    Batch as Batch,
    Encoder as Encoder,
    Input as Input,
    SupervisedEncoder as SupervisedEncoder,
)
from .contracts.ensembler import Ensembler as Ensembler, Members as Members
from .contracts.head import Head as Head, Samples as Samples
from .contracts.hooks import hookimpl as hookimpl
from .contracts.labels import Labels as Labels
from .contracts.plugin import (
    Context as Context,
    Count as Count,
    Fraction as Fraction,
    NonNegative as NonNegative,
    Positive as Positive,
    Runtime as Runtime,
    Whole as Whole,
)
from .errors import (
    Incompatible as Incompatible,
    InputError as InputError,
    Unavailable as Unavailable,
    listing as listing,
    unknown as unknown,
)
from .files import (
    atomic as atomic,
    digest as digest,
    find_files as find_files,
    locked as locked,
    seed_from as seed_from,
    stamp as stamp,
)
from .images.reader import IMAGE_SUFFIXES as IMAGE_SUFFIXES, find_images as find_images, read_image as read_image
from .runner.rows import Rows as Rows
from .runner.training import train_network as train_network
from .setups.cells import (
    NOTHING as NOTHING,
    parse_age as parse_age,
    parse_id as parse_id,
    parse_label as parse_label,
    parse_sex as parse_sex,
    parse_split as parse_split,
    parse_view as parse_view,
)
from .setups.headers import dicom_headers as dicom_headers
from .setups.tables import Table as Table, fold as fold, read_table as read_table
from .stats.ranks import auroc as auroc

__version__: str
