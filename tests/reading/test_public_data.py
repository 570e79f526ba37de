"""Every public data set reads as its documentation describes it."""

import warnings
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_svmlight_file
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline

from rosenblatt import Notice, Perceptron, TableEncoder, read
from rosenblatt.reading.files import read_dataset, read_like
from rosenblatt.reading.options import ReadOptions

pytestmark = pytest.mark.filterwarnings("ignore::rosenblatt.Notice")

# The file, its options, its rows and feature columns, and one label with its count.
FILES = [
    ("tables/iris.data", {}, 150, 4, "Iris-setosa", 50),
    ("tables/sonar.csv", {}, 208, 60, "R", 97),
    ("tables/banknote_authentication.csv", {}, 1372, 4, 0, 762),
    ("tables/breast-cancer-wisconsin.data", {}, 699, 10, 2, 458),
    ("tables/winequality-red.csv", {}, 1599, 11, 5, 681),
    ("tables/penguins.csv", {"label": "species"}, 344, 7, "Adelie", 152),
    ("tables/titanic.csv", {"label": "Survived"}, 891, 11, 0, 549),
    ("tables/agaricus-lepiota.data", {"label": 1}, 8124, 22, "e", 4208),
    ("tables/adult.data", {}, 32561, 14, ">50K", 7841),
    ("tables/adult.test", {}, 16281, 14, ">50K.", 3846),
    ("tables/spambase.data", {}, 4601, 57, 1, 1813),
    ("tables/letter-recognition.data", {"label": 1}, 20000, 16, "A", 789),
    ("tables/seeds_dataset.txt", {}, 210, 7, 1, 70),
    ("tables/watermelon3_utf8.csv", {}, 17, 9, "是", 8),
    ("tables/watermelon3_utf8_bom.csv", {}, 17, 8, 1, 8),
    ("tables/watermelon3_gbk.csv", {"encoding": "gbk"}, 17, 8, "是", 8),
    ("tables/Raisin_Dataset.xlsx", {}, 900, 7, "Besni", 450),
    ("tables/credit-g.arff", {}, 1000, 20, "good", 700),
    ("tables/mlia_ch06_testSet.txt", {}, 100, 2, -1, 54),
    ("tables/hw1_15_train.dat", {}, 400, 4, 1, 284),
    ("tables/hw1_18_train.dat", {}, 500, 4, 1, 195),
    ("tables/hw1_18_test.dat", {}, 500, 4, 1, 149),
    ("tables/mammography.csv", {}, 11183, 6, "'1'", 260),
    ("tables/telco_churn.csv", {}, 7043, 19, "Yes", 1869),
    ("tables/elec.csv", {}, 45312, 6, 1, 19237),
    ("text/SMSSpamCollection", {"label": 1}, 5574, 1, "spam", 747),
    ("text/waimai_10k.csv", {"label": "label"}, 11987, 1, 1, 4000),
]


@pytest.mark.parametrize(("name", "options", "rows", "columns", "label", "count"), FILES)
def test_tables(shared_data, name, options, rows, columns, label, count):
    X, y = read(shared_data / name, **options)
    assert (X.shape, Counter(y.tolist())[label]) == ((rows, columns), count)
    assert np.isfinite(sparse.csr_matrix(TableEncoder().fit_transform(X)).data).all()


@pytest.mark.parametrize("name", ["heart_scale", "a9a", "a9a.t", "dna.scale", "dna.scale.t"])
def test_libsvm_files_match_scikit_learn(shared_data, name):
    X, y = read(shared_data / "libsvm" / name)
    expected, labels = load_svmlight_file(str(shared_data / "libsvm" / name))
    assert (expected != X).nnz == 0
    np.testing.assert_array_equal(y, labels)


def test_the_adult_test_file_matches_its_training_file(shared_data):
    schema = read_dataset([shared_data / "tables/adult.data"], ReadOptions()).schema
    with pytest.warns(Notice, match='">50K." is read as ">50K"'):
        blocks = list(read_like([shared_data / "tables/adult.test"], schema, ReadOptions(), labelled=True))
    assert Counter(np.concatenate([block.y for block in blocks])) == {"<=50K": 12435, ">50K": 3846}


def test_titanic_read_by_pandas_gives_the_same_features(shared_data):
    X, _ = read(shared_data / "tables/titanic.csv", label="Survived")
    encoder = TableEncoder().fit(X)
    assert (encoder.transform(pd.read_csv(shared_data / "tables/titanic.csv")) != encoder.transform(X)).nnz == 0


def test_a_saved_index_does_not_flatter_the_raisins(shared_data, tmp_path):
    pd.read_excel(shared_data / "tables/Raisin_Dataset.xlsx").to_csv(tmp_path / "saved.csv")
    model = make_pipeline(TableEncoder(), Perceptron(margin="auto", keep="average"))
    scores = cross_val_score(model, *read(tmp_path / "saved.csv"), cv=StratifiedKFold(5, shuffle=True, random_state=0))
    assert 0.85 < scores.mean() < 0.89


def test_banking77_is_read_without_a_note(shared_data):
    with warnings.catch_warnings(action="error"):
        assert len(read(shared_data / "text/banking77_train.csv")[1]) == 10_003
