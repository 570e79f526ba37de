from . import distributed as distributed
from . import plot as plot
from .encoding.encoder import TableEncoder as TableEncoder
from .errors import InputError as InputError
from .errors import Notice as Notice
from .errors import UndecidedError as UndecidedError
from .estimators.dual import DualPerceptron as DualPerceptron
from .estimators.primal import Perceptron as Perceptron
from .geometry.verdict import separability as separability
from .jobs.check import check as check
from .jobs.evaluate import evaluate as evaluate
from .jobs.playground import playground as playground
from .jobs.predict import predict as predict
from .jobs.show import show as show
from .jobs.train.job import train as train
from .model.explaining.contributions import explain as explain
from .model.file.model_file import load as load
from .model.file.model_file import save as save
from .model.model import Model as Model
from .model.onnx.export import to_onnx as to_onnx
from .pages.report.page import report as report
from .reading.files import read as read
from .sequence.corpus.files import read_sentences as read_sentences
from .sequence.segmenter import Segmenter as Segmenter
from .sequence.tagger import StructuredPerceptron as StructuredPerceptron

__version__: str
