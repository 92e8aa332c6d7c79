import json

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

from sealboard.tasks.registry import find_task
from tests.tasks.support import evaluate, refusal, table

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:sklearn")

PETS = "id,label\na,cat\nb,dog\nc,dog\nd,eel\n"
SPAM = "id,label\na,0\nb,1\nc,1\nd,0\n"


def scores(run, reference, **named):
    return evaluate("classification", run, reference, **named).scores


def of_classes(truth, predicted):
    return {
        "accuracy": sk.accuracy_score(truth, predicted),
        "macro-f1": sk.f1_score(truth, predicted, average="macro"),
        "balanced-accuracy": sk.balanced_accuracy_score(truth, predicted),
        "mcc": sk.matthews_corrcoef(truth, predicted),
    }


@pytest.mark.parametrize(
    ("truth", "predicted"),
    [
        ("aabbcc", "aabbab"),
        ("aabb", "acbd"),
        ("aabbc", "aaaaa"),
        ("aaaa", "abab"),
        ("aaa", "aaa"),
        ("ab", "ba"),
        ("a", "a"),
        *(np.random.default_rng(k).integers(k, size=(2, 300)).tolist() for k in (2, 12, 100)),
    ],
)
def test_classes_score_as_in_scikit_learn(truth, predicted):
    found = scores(table("prediction", predicted), table("label", truth))
    assert found == pytest.approx(of_classes(list(truth), list(predicted)), abs=1e-12)


@pytest.mark.parametrize("classes", [2, 3, 12])
def test_probabilities_score_as_in_scikit_learn_with_ties_and_zeros(classes):
    rng = np.random.default_rng(classes)
    truth = rng.integers(classes, size=200)
    p = rng.multinomial(8, [1 / classes] * classes, size=200) / 8
    order = rng.permutation(classes)
    found = scores(table(",".join(map(str, order)), *p.T[order]), table("label", truth))
    area = sk.roc_auc_score(truth, p if classes > 2 else p[:, 1], multi_class="ovr")
    expected = {"roc-auc": area, "log-loss": sk.log_loss(truth, p)}
    assert found == pytest.approx(of_classes(truth, p.argmax(axis=1)) | expected, abs=1e-12)


def test_a_class_that_is_never_true_has_no_area():
    truth, p = list("abab"), np.array([[2, 1, 1], [1, 1, 2], [1, 2, 1], [0, 4, 0]]) / 4
    found = scores(table("a,b,c", *p.T), table("label", truth))
    areas = [sk.roc_auc_score(np.array(truth) == c, p[:, at]) for at, c in enumerate("ab")]
    assert found["roc-auc"] == pytest.approx(np.mean(areas))
    assert found["log-loss"] == pytest.approx(sk.log_loss(truth, p, labels=list("abc")))


def test_with_one_true_class_the_area_is_undefined():
    found = scores(table("target", [0.2, 0.6]), table("label", [0, 0]))
    assert (found["accuracy"], found["roc-auc"]) == (0.5, None)
    assert found["log-loss"] == pytest.approx(-np.log(0.8 * 0.4) / 2)


@pytest.mark.parametrize(
    "run",
    [
        "a,cat\nb,dog\nc,cat\nd,eel",
        "Pet_ID;Species\na;cat\nb;dog\nc;cat\nd;eel",
        "photo,species\na,cat\nb,dog\nc,cat\nd,eel",
        "My run\n\nPREDICTION\tID\ncat\ta\ndog\tb\ncat\tc\neel\td",
        ",id,label,pred,seconds\n0,a,x,cat,1\n1,b,x,dog,2\n2,c,x,cat,3\n3,d,x,eel,4",
        ",PetId,Kind\n0,a,cat\n1,b,dog\n2,c,cat\n3,d,eel",
        "id,label,score\na,cat,.9\nb,dog,.8\nc,cat,.5\nd,eel,.7",
        "id,label\na,cat\nb,dog\nc,cat\nd,eel\na,cat",
        '{"id": "a", "label": "cat"}\n{"id": "b", "label": "dog"}\n'
        '{"id": "c", "label": "cat"}\n{"id": "d", "label": "eel"}',
        {"a": "cat", "b": "dog", "c": "cat", "d": "eel"},
        {k: {"prediction": v} for k, v in zip("abcd", ["cat", "dog", "cat", "eel"], strict=True)},
        {"id": list("abcd"), "label": ["cat", "dog", "cat", "eel"]},
        {
            "results": [
                {"id": k, "y": v} for k, v in zip("abcd", ["cat", "dog", "cat", "eel"], strict=True)
            ]
        },
        pd.Series(["cat", "dog", "cat", "eel"], index=list("abcd")),
        pd.DataFrame({"label": ["cat", "dog", "cat", "eel"]}, index=list("abcd")),
        pd.DataFrame({"id": list("abcd"), "y": ["cat", "dog", "cat", "eel"]}),
    ],
)
def test_classes_are_found_however_a_run_is_laid_out(run):
    found = scores(run, PETS)
    assert found == pytest.approx(of_classes(list("cdde"), list("cdce")))


P = [[0.7, 0.2, 0.1], [0.1, 0.8, 0.1], [0.5, 0.4, 0.1], [0.2, 0.2, 0.6]]
NAMES = ["cat", "dog", "eel"]


def frame(columns=NAMES, **more):
    return pd.DataFrame(P, index=list("abcd"), columns=columns).assign(**more)


@pytest.mark.parametrize(
    "run",
    [
        frame(),
        frame(["Cat", "DOG", "eel"]),
        frame([f"prob_{name}" for name in NAMES]),
        frame([f"P({name})" for name in NAMES]),
        frame(label=["cat", "dog", "cat", "eel"], seconds=[5, 6, 7, 8]),
        frame(confidence=np.max(P, axis=1), note="fine"),
        frame().reset_index(names="photo"),
        frame().rename_axis("id").to_csv(sep=";", decimal=","),
        frame().to_dict("index"),
        pd.DataFrame({"id": list("abcd"), "probs": P}),
        pd.DataFrame({"id": list("abcd"), "prediction": list(np.array(P))}).to_csv(),
        dict(zip("abcd", P, strict=True)),
        [{"id": key, "probs": row} for key, row in frame().to_dict("index").items()],
    ],
)
def test_probabilities_are_found_however_a_run_is_laid_out(run):
    result = evaluate("classification", run, PETS)
    assert (result.scores["accuracy"], result.warnings) == (0.75, [])
    assert result.scores["log-loss"] == pytest.approx(-np.log(0.7 * 0.8 * 0.4 * 0.6) / 4)


def test_arrays_are_matched_by_position():
    truth = np.array([1, 2, 2, 3])
    assert scores(np.array(P), truth)["accuracy"] == 0.75
    assert scores(np.array([1.0, 2, 1, 3]), truth)["accuracy"] == 0.75


@pytest.mark.parametrize(
    ("run", "reference", "options"),
    [
        ("id,target\na,.1\nb,.9\nc,.4\nd,0", SPAM, {}),
        ("id,probability\na,.1\nb,.9\nc,.4\nd,0", SPAM, {}),
        ("id,prob_0\na,.9\nb,.1\nc,.6\nd,1", SPAM, {}),
        ("id,prob_-1\na,.9\nb,.1\nc,.6\nd,1", SPAM.replace(",0", ",-1"), {}),
        ("id,label,prob\na,0,.1\nb,1,.9\nc,0,.4\nd,0,0", SPAM, {}),
        ("id,p\na,.1\nb,.9\nc,.4\nd,0", "id,x\na,False\nb,True\nc,TRUE\nd,false", {}),
        ("id,ill\na,.1\nb,.9\nc,.4\nd,0", "id,x\na,well\nb,ill\nc,ill\nd,well", {}),
        ("id,p\na,.1\nb,.9\nc,.4\nd,0", "id,x\na,well\nb,ill\nc,ill\nd,well", {"positive": "ill"}),
    ],
)
def test_two_classes_need_only_one_column(run, reference, options):
    result = evaluate("classification", run, reference, options=options)
    assert (result.scores["accuracy"], result.scores["roc-auc"], result.warnings) == (0.75, 1, [])
    assert result.scores["log-loss"] == pytest.approx(-np.log(0.9 * 0.9 * 0.4) / 4)


def test_confidence_in_the_predicted_class_is_not_taken_for_a_probability():
    assert "roc-auc" not in scores("id,label,score\na,0,.9\nb,1,.8\nc,0,.6\nd,0,.99", SPAM)


def test_a_class_is_one_however_its_number_is_written():
    run = {"a": 3, "b": "3", "c": 3.0, "d": "3.000000000000000000e+00", "e": "03"}
    assert scores(run, dict.fromkeys("abcde", "3.0"))["accuracy"] == 4 / 5
    assert scores({"a": False, "b": True, "c": True, "d": False}, SPAM)["accuracy"] == 1


def test_fractions_are_classes_where_the_reference_has_them():
    found = scores(table("label", [0.5, 1, 0.5]), table("label", [0.5, 1, 0]))
    assert found["accuracy"] == 2 / 3 and "roc-auc" not in found
    assert scores("id;label\ni0;0,5\ni1;1,5\n", table("label", [0.5, 1.5]))["accuracy"] == 1


def test_rounded_probabilities_are_taken_as_written_unless_strict():
    files = table("a,b", [0.52, 0.52], [0.52, 0.52]), table("label", "ab")
    plain = evaluate("classification", *files)
    assert plain.scores["log-loss"] == pytest.approx(-np.log(0.52))  # As in scikit-learn.
    assert "lines 2, 3: the probabilities do not quite sum to 1" in plain.warnings[0]
    strict = evaluate("classification", *files, options={"strict": True})
    assert (strict.scores["log-loss"], strict.warnings) == (pytest.approx(np.log(2)), [])


@pytest.mark.parametrize(
    ("first", "keys", "items", "doubt"),
    [
        ("tweet,sentiment", ["foo", "bar", "quux", "zed"], 4, True),  # A usual name for answers.
        ("photo,beast", ["a", "b", "c", "d"], 4, True),  # The ids below are all of one length.
        (
            "photo,beast",
            [letter * (1 + n % 3) for n, letter in enumerate("abcdefghijklmnopqrstuvwx")],
            24,
            True,
        ),
        ("photo,beast", ["foo", "bar", "quux", "zed"], 5, True),
        ("photo,cat", ["foo", "bar", "quux", "zed"], 5, False),
    ],
)
def test_a_first_row_of_unknown_words_is_told_from_data_or_doubted(first, keys, items, doubt):
    text = "\n".join([first, *(f"{key},{['cat', 'dog'][n % 2]}" for n, key in enumerate(keys))])
    result = evaluate("classification", text, text)
    assert len(result.items) == items
    assert any("the first row is read as" in warning for warning in result.warnings) == doubt


@pytest.mark.parametrize(
    ("run", "reference", "told"),
    [
        ("id,label\na,Cat\nb,dog\nc,dog\nd,eel", PETS, "only in letter case"),
        ("id,label\na,0\nb,1\nc,1\nd,2", PETS, "names or numbers"),
        ("id,p\na,.1\nb,.9\nc,.4\nd,0", PETS, "more than two classes"),
        (frame(["cat", "dog", "fish"]), PETS, "no column of probabilities"),
        ("id,p\na,.1\nb,.9", "id,label\na,ham\nb,spam", "the later class ('spam')"),
        ("id,0\na,.1\nb,.9\nc,.4\nd,0", SPAM, "the later class ('1')"),
        (PETS + "#e,cat", PETS, "passed over as a comment"),
        (PETS + "e,cat", PETS, "1 unknown id"),
    ],
)
def test_a_likely_mistake_is_named(run, reference, told):
    assert told in evaluate("classification", run, reference).warnings[0]


@pytest.mark.parametrize(
    ("run", "options", "told"),
    [
        ("id,label\na,0\nb,1\nc,1", {}, "1 of 4 ids missing ('d')"),
        ("id,label\nA,0\nB,1\nC,1\nD,0", {}, "letter case"),
        (SPAM + "a,1", {}, "lines 2, 6: the same id appears twice"),
        ("id,label\na,0\nb,\nc,1\nd,0", {}, "line 3: the prediction is empty"),
        ("id,label\na,0\nb,nan\nc,1\nd,0", {}, "line 3: the prediction is NaN"),
        ("id,label\na,.1\nb,nan\nc,1\nd,0", {}, "line 3: the prediction is NaN"),
        (
            "id,label\na,.1\nb,1.2\nc,.4\nd,0",
            {"probabilities": True},
            "line 3: a probability is not between",
        ),
        (
            "id,label\na,-2.5\nb,3.5\nc,-.4\nd,0",
            {"probabilities": True},
            "apply softmax or the sigmoid",
        ),
        ("id,0,1\na,1,1\nb,0,1\nc,0,1\nd,1,0", {}, "line 2: the probabilities do not sum to 1"),
        ("id,0,1\na,90,10\nb,20,80\nc,5,95\nd,60,40", {}, "not percentages"),
        ("id,0,1\na,x,1\nb,0,1\nc,0,1\nd,1,0", {}, "line 2: a value is not a number"),
        ('id,p\na,"[.5, .5]"\nb,[1]\nc,"[0, 1]"\nd,"[0, 1]"', {}, "line 3: the lists differ"),
        ("id,one,two\na,x,y\nb,x,y\nc,x,y\nd,x,y", {}, "not clear which column"),
        ("id,label\na,0\nb,2\nc,1\nd,0", {"classes": "0,1"}, "line 3: the prediction is not one"),
        ("id,0,2\na,1,0\nb,0,1\nc,0,1\nd,1,0", {"classes": "0,1"}, "not one for each class"),
        ("id,label\na,x\nb,y\nc,x\nd,x", {"probabilities": True}, "needs probabilities"),
        (SPAM, {"classes": "1,2"}, "the truth is not one of the classes"),
        (SPAM, {"positive": "yes"}, "'positive' is not one of two classes"),
    ],
)
def test_bad_input_is_refused_with_the_cause(run, options, told):
    assert told in refusal("classification", run, SPAM, options=options)


@pytest.mark.parametrize(
    ("name", "classes", "expected"),
    [
        ("sklearn.cohen_kappa_score", "abc", sk.cohen_kappa_score),
        ("f1_score", ["ham", "spam"], lambda t, p: sk.f1_score(t, p, pos_label="spam")),
        (
            "sklearn.metrics.cohen_kappa_score(weights='quadratic')",
            [1, 2, 10],
            lambda t, p: sk.cohen_kappa_score(t, p, weights="quadratic"),
        ),
        (
            "sklearn.fbeta_score@beta-0.5@average-weighted",
            "abc",
            lambda t, p: sk.fbeta_score(t, p, beta=0.5, average="weighted"),
        ),
        ("sklearn.mean_absolute_error", [1, 2, 10], sk.mean_absolute_error),
    ],
)
def test_any_metric_of_scikit_learn_can_be_named(name, classes, expected):
    truth, predicted = np.random.default_rng(0).choice(list(classes), (2, 50))
    [found] = scores(table("pred", predicted), table("label", truth), metrics=[name]).values()
    assert found == pytest.approx(expected(truth, predicted))


def test_metrics_of_scikit_learn_get_probabilities_where_they_take_them():
    names = ["sklearn.top_k_accuracy_score@k-1", "sklearn.log_loss", "log_loss"]
    top, theirs, ours = scores(frame(), PETS, metrics=names).values()
    assert (top, theirs) == (0.75, pytest.approx(ours))
    run = "id,p\na,.1\nb,.9\nc,.4\nd,.5"
    [found] = scores(run, SPAM, metrics=["sklearn.average_precision_score"]).values()
    assert found == pytest.approx(sk.average_precision_score([0, 1, 1, 0], [0.1, 0.9, 0.4, 0.5]))


def test_a_metric_of_scikit_learn_has_one_safe_name_and_its_direction():
    task = find_task("classification")
    metric = task.metric('sklearn:fbeta_score(beta=2, average="macro")')
    assert (
        metric.name == "sklearn.fbeta_score@average-macro@beta-2" == task.metric(metric.name).name
    )
    lower = {"hamming_loss": True, "max_error": True, "d2_log_loss_score": False}
    assert {name: task.metric(name).lower_is_better for name in lower} == lower


@pytest.mark.parametrize(
    ("name", "told"),
    [
        ("sklearn.cohen_kapa_score", "Did you mean 'sklearn.cohen_kappa_score'"),
        ("sklearn.confusion_matrix", "has no metric"),
        ("sklearn.f1_score", "@average-macro"),
        ("sklearn.f1_score@avrage-macro", "Did you mean 'average'"),
        ("sklearn.f1_score(labels=[1, 2])", "cannot be read"),
    ],
)
def test_an_unusable_metric_is_refused(name, told):
    assert told in refusal("classification", PETS, PETS, metrics=[name])


@pytest.mark.parametrize("first", ["cat.jpg", "cover", "Read me", "img/cat", "Alice"])
@pytest.mark.parametrize("header", ["", "id,prediction\n"])
def test_a_first_row_that_the_run_predicts_is_an_item(first, header):
    rest = "dog1.jpg,dog\ndog2.jpg,dog\nfox1.jpg,fox\n"
    assert scores(f"{header}{first},fox\n{rest}", f"{first},Cat\n{rest}")["accuracy"] == 0.75


@pytest.mark.parametrize("header", ["", "id,prediction\n", "foto,tier\n", "bild,vorhersage\n"])
@pytest.mark.parametrize("ids", [["a1", "a2", "a3"], ["ute", "jo", "hanna"]])
def test_a_first_row_that_the_run_or_the_list_lacks_is_a_header(header, ids):
    rows = "{},hund\n{},hund\n{},".format(*ids)
    files = f"{header}{rows}hund", f"foto,tier\n{rows}katze"
    assert scores(*files, items="\n".join(["id", *ids]))["accuracy"] == 2 / 3
    if header in ("", "id,prediction\n") or ids[0] == "a1":
        assert scores(*files)["accuracy"] == 2 / 3


@pytest.mark.parametrize(
    ("run", "first", "accuracy"),
    [
        ("a1,dog\na2,dog\ncover,emu", "cover,cat", 2 / 3),
        ({"cover": "cat", "a1": "dog", "a2": "eel"}, "cover,cat", 2 / 3),
        ("cat,cat\na1,dog\na2,eel", "cat,cat", 2 / 3),
    ],
)
def test_other_signs_that_a_first_row_is_an_item(run, first, accuracy):
    assert scores(run, f"{first}\na1,dog\na2,dog")["accuracy"] == accuracy


@pytest.mark.parametrize("header", ["", "0 1\n", '"V1" "V2"\n'])
def test_quoted_ids_with_spaces_and_numbered_columns(header):
    rows = '"my cat" 1\n"my dog" 0\n"my eel" 1\n"my fox" '
    assert scores(f"{header}{rows}1", f"{header}{rows}0")["accuracy"] == 0.75


def test_a_file_s_name_is_no_header_even_above_numbers():
    rest = "1,dog\n2,dog\n3,fox"
    assert scores(f"cat.png,emu\n{rest}", f"cat.png,cat\n{rest}")["accuracy"] == 0.75


@pytest.mark.parametrize(("title", "mark"), [("Our run, 2nd try", ","), ("My results\n", "\t")])
def test_a_header_below_a_run_s_title_is_no_item(title, mark):
    rows = "foto,tier\na1,hund\na2,hund\na3,".replace(",", mark)
    assert scores(f"{title}\n{rows}hund", f"{rows}katze")["accuracy"] == 2 / 3


def test_the_list_of_items_shows_that_a_first_row_is_data():
    rows = "cover,{}\npage1,1\npage2,2\npage3,2\n"
    files, items = (rows.format("none"), rows.format("blank")), "id\ncover\npage1\npage2\npage3"
    assert scores(*files, items=items)["accuracy"] == 0.75


@pytest.mark.parametrize(
    "run",
    [
        table("score", [-2.1, 1.4, 0.3, 0.2]),
        table("Predicted", [1.5, 80.25, 3, 2.5]),
        table("target", [-7, 90, 40, 30]),
        table("prob", [10.5, 90, 40, 30]),
        table("logit", [50, 900.5, 70, 60]),  # A sigmoid would round all of these to 1.
    ],
)
@pytest.mark.parametrize("options", [{}, {"classes": "0,1"}])
def test_real_scores_for_two_classes_give_only_the_area(run, options):
    result = evaluate("classification", run, table("label", "0101"), options=options)
    assert result.scores == {"roc-auc": 0.75}
    assert "read as scores" in result.warnings[0]


@pytest.mark.parametrize("classes", [2, 4])
def test_logits_give_all_but_the_log_loss(classes):
    rng = np.random.default_rng(0)
    truth, logits = rng.integers(classes, size=60), rng.normal(size=(60, classes)) * 3
    p = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
    area = sk.roc_auc_score(truth, p if classes > 2 else p[:, 1], multi_class="ovr")
    found = scores(table(",".join(map(str, range(classes))), *logits.T), table("label", truth))
    assert found == pytest.approx(of_classes(truth, p.argmax(axis=1)) | {"roc-auc": area})


def test_a_few_wrong_numbers_are_classes_and_not_scores():
    assert scores(table("label", "0121"), table("label", "0101"))["accuracy"] == 0.75


@pytest.mark.parametrize("names", ["ash,elm,yew", "gold,silver,bronze", "0,1,2"])
def test_a_reference_may_be_one_hot(names):
    rows = "a,1,0,0,x\nb,0,1,0,y\nc,0,1,0,x\nd,0,0,1.0,y\n"
    run = frame(names.split(","))
    assert scores(run, f"id,{names},fold\n{rows}")["accuracy"] == 0.75


@pytest.mark.parametrize(("no", "yes"), [("False", "True"), ("0,0", "1,0"), ("0e+00", "1.00e+00")])
def test_one_hot_flags_may_be_spelled_in_other_ways(no, yes):
    reference = "id;cat;dog;eel\na;Y;N;N\nb;N;Y;N\nc;N;Y;N\nd;N;N;Y"
    assert scores(frame(), reference.replace("N", no).replace("Y", yes))["accuracy"] == 0.75


def test_a_one_hot_row_needs_exactly_one_class():
    reference = "id,x,y,z\na,1,0,0\nb,1,1,0\nc,0,1,0\nd,0,0,1"
    assert "line 3: a one-hot row" in refusal("classification", PETS, reference)


@pytest.mark.parametrize("header", ["", "label\n", "sentiment\n"])
@pytest.mark.parametrize(
    "names", [("0", "1"), ("spam", "not spam"), ("very bad", "very good"), ("true", "false")]
)
def test_labels_with_no_ids_are_matched_by_position(header, names):
    truth, predicted = ("\n".join(names[int(n)] for n in row) for row in ("011111", "011110"))
    assert scores(predicted, header + truth)["accuracy"] == 5 / 6
    assert scores(header + predicted, truth)["accuracy"] == 5 / 6


def test_labels_with_no_ids_must_be_as_many_as_the_items_and_these_have_none():
    assert "3 answers and no ids, but there are 4" in refusal(
        "classification", "0\n1\n1", "0\n" * 4
    )
    assert "there is no id column" in refusal("classification", "0\n1\n1\n0", SPAM)
    assert "not in order" in refusal("classification", "a\nb\nc", "id,label\n2,a\n0,b\n1,c")


def test_probabilities_and_one_hot_classes_need_no_ids():
    reference = "cat,dog,eel\n1,0,0\n0,1,0\n0,1,0\n0,0,1\n"
    assert scores(frame().to_csv(index=False), reference)["accuracy"] == 0.75


def test_matrices_need_neither_ids_nor_a_header():
    run = frame().to_csv(index=False, header=False, sep=" ")
    found = scores(run, "1 0 0\n0 1 0\n0 1 0\n0 0 1\n")
    assert found["log-loss"] == pytest.approx(-np.log(0.7 * 0.8 * 0.4 * 0.6) / 4)


def test_a_class_with_the_name_of_a_column_may_come_first():
    assert scores("silver\n" * 4, "gold\nsilver\ngold\nsilver")["accuracy"] == 0.5


def test_an_interval_is_a_class_and_no_list_of_probabilities():
    low, high = '"[0.5, 1.5]"', '"[1.5, 2.5]"'
    assert scores(table("label", [low, low]), table("label", [low, high]))["accuracy"] == 0.5


def test_chosen_classes_have_the_f1_of_scikit_learn():
    truth, predicted = np.random.default_rng(0).choice(["-1", "1", "Not spam", "x"], (2, 80))
    wanted = {"f1@1": ["1"], "f1@-1": ["-1"], "f1@1@not-spam": ["1", "Not spam"]}
    files = table("pred", predicted), table("label", truth)
    expected = {
        n: sk.f1_score(truth, predicted, labels=c, average="macro") for n, c in wanted.items()
    }
    expected["macro-recall"] = sk.recall_score(truth, predicted, average="macro")
    assert scores(*files, metrics=list(expected)) == pytest.approx(expected)
    assert "does not name one class" in refusal("classification", *files, metrics=["f1@2"])
    assert "macro-f1, or f1@CLASS" in refusal("classification", *files, metrics=["f1"])


@pytest.mark.parametrize(
    ("name", "metric"),
    [
        *((name, "macro-f1") for name in ("emoji", "emotion", "hate", "offensive")),
        ("irony", "f1@1"),
        ("sentiment", "macro-recall"),
        ("stance", "f1@1@2"),
    ],
)
def test_tweeteval_scores_as_its_own_scorer_does(data, name, metric):
    run, labels = (data / "tweeteval" / folder / f"{name}.txt" for folder in ("run", "labels"))
    result = evaluate("classification", run, labels, metrics=[metric])
    expected = json.loads((data / "tweeteval" / "expected.json").read_bytes())[name]
    assert (result.scores[metric], result.warnings) == (pytest.approx(expected, abs=1e-12), [])


@pytest.mark.parametrize(
    ("classes", "told"),
    [
        (["cat", "Cat", "dog"], "spelled nearly alike, and count as different ones ('Cat', 'cat')"),
        (["not spam", "not_spam"], "spelled nearly alike"),
        (["3", "03"], "spelled nearly alike"),
        (
            ["cat", "NA", "NaN", "?"],
            "like a missing value, and counts as a class ('?', 'NA', 'NaN')",
        ),
        (["-1", "1", "0", "1.5", "15", "A+", "A-", "A", "C#", "C", "none"], ""),
    ],
)
def test_classes_that_look_like_slips_are_pointed_out(classes, told):
    text = table("label", classes)
    warnings = evaluate("classification", text, text).warnings
    assert [told in warning for warning in warnings] == [True] * bool(told)
