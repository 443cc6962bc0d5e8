import gzip
import json
from functools import partial
from http.server import SimpleHTTPRequestHandler
from pathlib import Path

import numpy as np
import pytest

from commonwhy.core.errors import UserError
from commonwhy.pipeline.runtime.loading import open_system
from commonwhy.pipeline.runtime.runtime import Runtime
from commonwhy.pipeline.stages.graph.index import load_graph
from commonwhy.pipeline.stages.graph.neighbours import Neighbours
from commonwhy.pipeline.stages.graph.settings import GraphSettings
from tests.support.serving import local_site
from tests.support.tiny import NONSENSE, write_graph

EDGES = (
    "HasProperty\telephant\tvery big\t2.0\n"
    "AtLocation\tmilk\tfridge\t1.0\n"
    "IsA\tmilk\tdrink\t1.0\n"
    "IsA\tdrink\tliquid\t1.0\n"
)
# Model-written, in the terms of the official dump. Only the first two join two English terms.
ASSERTIONS = [
    ("/r/AtLocation", "/c/en/ice_cream", "/c/en/freezer/n", 2.0),
    ("/r/Antonym", "/c/en/hot/a/wikt/en_1", "/c/en/cold", 0.5),
    ("/r/RelatedTo", "/c/en/ice/n", "/c/en/ice/v", 1.0),
    ("/r/Synonym", "/c/fr/glacé", "/c/en/icy", 1.0),
    ("/r/Synonym", "/c/en/water", "/c/ja/水", 1.0),
    ("/r/ExternalURL", "/c/en/milk", "http://lab.example/milk", 1.0),
]

SETTINGS = GraphSettings(graph_edges=4, standardised=True)


def saved(path, content):
    path.write_bytes(content)
    return path


def test_two_hops_are_reached_and_each_word_has_its_path(tmp_path):
    neighbours = Neighbours(load_graph(saved(tmp_path / "graph.tsv", EDGES.encode())), SETTINGS)
    statement, counts = "Elephants live in the fridge.", neighbours.counts({})
    found = neighbours.candidates(statement, counts)
    assert set(found.words) == {"big", "milk", "drink", "elephant"}
    assert np.isfinite(found.features).all()
    assert neighbours.path(statement, "big") == "elephant –HasProperty→ very big"
    assert neighbours.path(statement, "drink") == "fridge ←AtLocation– milk –IsA→ drink"
    assert neighbours.candidates("Nothing known.", counts).words == []


def test_a_graph_is_the_same_however_it_was_saved(tmp_path):
    windows = ("relation\thead\ttail\tweight\n" + EDGES + "\n").replace("\n", "\r\n")
    rows = [line.split("\t") for line in ["Relation\tHead\tTail\tWeight", *EDGES.splitlines()]]
    reordered = "".join(f"\t{b}\t{a}\t{c}\t{d}\n" for a, b, c, d in rows)
    quoted = "".join(f'"{a}"\t"{b}"\t"{c}"\t{d}\n' for a, b, c, d in rows)
    paths = [
        saved(tmp_path / "reordered.tsv", reordered.encode()),
        saved(tmp_path / "quoted.tsv", quoted.encode()),
        saved(tmp_path / "noted.tsv", f"# My graph\n\n{windows}".encode()),
        saved(tmp_path / "copied.tsv", EDGES.replace(" ", "\xa0").encode()),
        saved(tmp_path / "spelled.tsv", EDGES.replace("IsA", "is_a").encode()),
        saved(tmp_path / "uris.tsv", EDGES.replace("IsA\tmilk", "/r/IsA\t/c/en/milk/n").encode()),
        saved(tmp_path / "plain.tsv", EDGES.encode()),
        saved(tmp_path / "packed.tsv.gz", gzip.compress(EDGES.encode())),
        saved(tmp_path / "windows.tsv", windows.encode("utf-8-sig")),
    ]
    assert len({load_graph(path).fingerprint() for path in paths}) == 1


def test_a_stray_quote_is_part_of_a_term(tmp_path):
    graph = load_graph(saved(tmp_path / "graph.tsv", b'IsA\t"big" cat\t"animal\t1\n'))
    assert graph.terms == ['"big" cat', '"animal']


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("bad.tsv", (EDGES + "IsA,a,b,1\n").encode(), "bad.tsv, line 5"),
        ("nan.tsv", (EDGES + "IsA\ta\tb\tNaN\n").encode(), "line 5: the weight is 'NaN'"),
        ("huge.tsv", b"IsA\ta\tb\t1e40\n", "line 1: the weight is '1e40'"),
        ("gap.tsv", b"IsA\t\tb\t1\n", "line 1: the relation, head or tail is empty"),
        ("long.tsv.gz", gzip.compress(b"a" * 2_000_000), "line 1: this is longer than the limit"),
        ("deep.csv", b"/a/\t/r/IsA\t/c/en/a\t/c/en/b\t" + b"[" * 5000, "line 1: .* is neither"),
        ("empty.tsv", b"", "no edges"),
        ("cut.tsv.gz", gzip.compress(EDGES.encode())[:-12], "Could not read cut.tsv.gz"),
    ],
)
def test_a_bad_graph_is_named(tmp_path, name, content, cause):
    with pytest.raises(UserError, match=cause):
        load_graph(saved(tmp_path / name, content))


def test_the_dump_is_downloaded_and_its_english_edges_indexed(run, tmp_path, monkeypatch):
    monkeypatch.setenv("COMMONWHY_CACHE", str(tmp_path / "cache"))
    sample = "".join(
        f'/a/[{relation}/,{start}/,{end}/]\t{relation}\t{start}\t{end}\t{{"weight": {weight}}}\n'
        for relation, start, end, weight in ASSERTIONS
    ).encode()
    saved(tmp_path / "dump.csv.gz", gzip.compress(sample))
    with local_site(partial(SimpleHTTPRequestHandler, directory=tmp_path)) as url:
        run("data", "conceptnet", "--url", f"{url}/dump.csv.gz")
    graph = load_graph(None)
    assert graph.terms == ["ice cream", "freezer", "hot", "cold"]
    assert graph.relation_names == ["AtLocation", "Antonym"]
    assert graph.weights.tolist() == [2, 0.5]
    assert not list((tmp_path / "cache").rglob("*.gz"))


def test_without_a_graph_paper_kg_says_how_to_get_one(refused):
    assert "commonwhy data conceptnet" in refused("explain", NONSENSE, "--system", "paper-kg")


def test_a_selector_is_trained_and_follows_only_the_relations_that_it_knows(
    run, refused, tiny_comve, tmp_path
):
    graph, folder = write_graph(tmp_path / "graph.tsv"), tmp_path / "kg"
    places = ["--data", tiny_comve, "--graph", graph, "--output", folder]
    run("train", "conceptor", "--recipe", "graph", "--epochs", 100, *places)
    found = json.loads(run("explain", NONSENSE, "--system", folder, "--graph", graph, "--json"))
    assert found["prompt"] is None
    assert found["concepts"][0]["text"] != "thing"

    lexical = "RelatedTo\telephant\ttrunk\t9\ndbpedia/genus\telephant\tmammal\t9\n"
    other = saved(tmp_path / "other.tsv", f"{lexical}{EDGES}Mine\telephant\tgrey\t1\n".encode())
    system = open_system(str(folder), Runtime("cpu", other))
    (extraction,) = system.stages.load("conceptor").extract(["An elephant flew."], k=9)
    assert {"elephant –HasProperty→ very big", "elephant –Mine→ grey"} == set(extraction.paths)
    assert system.stages.status["conceptor"].message == ""
    unknown = saved(tmp_path / "unknown.tsv", lexical.encode())
    assert "no relation that" in refused(
        "explain", NONSENSE, "--system", folder, "--graph", unknown
    )


def test_the_features_stay_as_they_are_when_a_graph_has_every_edge_twice(tmp_path):
    def reach(times):
        graph = load_graph(saved(tmp_path / f"{times}.tsv", EDGES.encode() * times))
        neighbours = Neighbours(graph, SETTINGS)
        found = neighbours.candidates("Elephants live in the fridge.", neighbours.counts({}))
        return found.features[:, :5]

    np.testing.assert_allclose(reach(2), reach(1), atol=0.2)


def test_a_selector_of_the_first_release_gives_the_concepts_that_it_gave(tmp_path):
    graph = saved(tmp_path / "graph.tsv", EDGES.encode())
    system = open_system(str(Path(__file__).with_name("released_selector")), Runtime("cpu", graph))
    (found,) = system.explain(["Elephants live in the fridge."])
    assert {one.text: one.probability for one in found.concepts} == pytest.approx(
        {"elephant": 0.17379, "big": 0.07501, "drink": 0.06619}, rel=1e-3
    )
