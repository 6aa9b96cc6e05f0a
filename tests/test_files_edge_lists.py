"""Edge lists as people save them give one graph, or a message with the cause and the line."""

import bz2
import gzip
import lzma

import networkx as nx
import pytest

from nx_spectralcut import multiway_ncut, read_graph

CLEAN = "Source,Target,Weight\nAnn,Bob,2.5\nBob,007,1200\n007,NA,3\n"
ROWS = CLEAN.partition("\n")[2]
EDGES = {("Ann", "Bob"): 2.5, ("007", "Bob"): 1200, ("007", "NA"): 3}


@pytest.fixture
def read(tmp_path):
    def edges(content, name="edges.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        G = read_graph(path, **options).to_networkx()
        return {tuple(sorted(ends)): weight for *ends, weight in G.edges(data="weight")}

    return edges


SAME_GRAPH = {
    "clean": CLEAN,
    "no header": ROWS,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces and tabs": CLEAN.replace(",", "  \t"),
    "padded cells": CLEAN.replace(",", " , "),
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "capitals": "SOURCE,TARGET,WEIGHT\n" + ROWS,
    "blank rows": CLEAN.replace("\n", "\n\n  \n,,\n"),
    "trailing delimiters": CLEAN.replace("\n", ",\n"),
    "title": "Calls in May\n\n" + CLEAN,
    "padded title": "Calls in May,,\n,,\n" + CLEAN,
    "separator note": "sep=;\n" + ROWS.replace(",", ";"),
    "comments": "# calls\n% in May\n" + ROWS + "# the end\n",
    "other names": "caller,callee,Value\n" + ROWS,
    "joined files": CLEAN.replace("007,NA", "Source,Target,Weight\n007,NA"),
    "quoted": '"from","to","weight"\n"Ann","Bob","2.5"\n"Bob","007","1200"\n"007","NA","3"\n',
    "Gephi": "Id,Target,Source,Type,Weight,Label\n0,Bob,Ann,Undirected,2.5,\n"
    "1,007,Bob,Undirected,1200,x\n2,NA,007,Undirected,3\n",
    "pandas index": ",a,b,weight\n0,Ann,Bob,2.5\n1,Bob,007,1200\n2,007,NA,3\n",
    "R's row names": '"from" "to" "weight"\n"4" "Ann" "Bob" 2.5\n"7" "Bob" "007" 1200\n'
    '"9" "007" "NA" 3\n',
    "R's row names, unquoted": "a\tb\tvalue\n1\tAnn\tBob\t2.5\n2\tBob\t007\t1200\n3\t007\tNA\t3\n",
    "commented header": "# weight, source, target\n2.5,Ann,Bob\n1200,Bob,007\n3,007,NA\n",
    "KONECT": "% sym posweighted\n% 3 4 4\nAnn Bob 2.5 1\nBob 007 1200 2\n007 NA 3 3\n",
    "dictionaries": "Ann Bob {'weight': 2.5, 'c': 'red'}\nBob 007 {'weight': 1200}\n"
    "007 NA {'weight': 3}\n",
}


@pytest.mark.parametrize("form", SAME_GRAPH)
def test_saved_forms_give_the_same_graph(read, form):
    assert read(SAME_GRAPH[form]) == EDGES


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("XZ", lzma)])
def test_compressed(read, suffix, module):
    packed = module.compress(CLEAN.encode())
    assert read(packed, f"edges.csv.{suffix}") == EDGES
    with pytest.raises(nx.NetworkXError, match="not a valid"):
        read(packed[:-10], f"edges.csv.{suffix}")


def test_repeated_rows_lose_no_weight(read):
    assert read("a,b,2\nb,a,3\n") == {("a", "b"): 5}
    assert read("a,b,2\na,b,3\na,a,4\n") == {("a", "b"): 5, ("a", "a"): 4}
    assert read("a,b,2\nb,a,3\n", weight=None) == {("a", "b"): 2}


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ("007 7\n7 +7\n", [("007", "7"), ("+7", "7")]),
        ("NA,null\nnull,nan\n", [("NA", "null"), ("nan", "null")]),
        ("#ai,#ml\n#ml,%20\n", [("#ai", "#ml"), ("#ml", "%20")]),
        ("Lee, A;Kay, B\nKay, B;Roe, C\n", [("Kay, B", "Lee, A"), ("Kay, B", "Roe, C")]),
        ("New York\tRome\nRome\tSan Jose\n", [("New York", "Rome"), ("Rome", "San Jose")]),
        ('"New York" Rome\nRome "a,b"\n', [("New York", "Rome"), ("Rome", "a,b")]),
        ("Zo\xeb,b\nZoe\u0308,c\n", [("Zo\xeb", "b"), ("Zo\xeb", "c")]),
        ("#made by hand\n1 2\n#2 4\n2\t3\n", [("1", "2"), ("2", "3")]),
        ("u v\n1 2\n2 3\n", [("1", "2"), ("2", "3")]),
        ("% bip unweighted\n1 1\n1 2\n2 1\n", [("L1", "R1"), ("L1", "R2"), ("L2", "R1")]),
    ],
)
def test_names_stay_as_typed(read, text, pairs):
    assert read(text) == dict.fromkeys(pairs, 1)


def test_names_that_differ_in_case_stay_apart_with_a_warning(read):
    with pytest.warns(UserWarning, match="'Cy' and 'CY'") as caught:
        assert read("Cy,Di\nDi,CY\n") == {("Cy", "Di"): 1, ("CY", "Di"): 1}
    assert caught[0].filename == __file__


def test_nodes_come_in_networkx_order(tmp_path):
    path = tmp_path / "edges"
    nx.write_edgelist(nx.les_miserables_graph(), path, data=["weight"])
    G, expected = read_graph(path), nx.read_weighted_edgelist(path)
    assert list(G) == list(expected)
    assert nx.utils.graphs_equal(G.to_networkx(), expected)


@pytest.mark.parametrize(
    ("text", "message", "options", "expected"),
    [
        ("who,whom\na,b\nb,c\n", "line 1.*header=True", {"header": True}, [1, 1]),
        ("who,whom\na,b\nb,c\n", "line 1.*header=False", {"header": False}, [1, 1, 1]),
        ("2 10\n" + "1 2\n" * 10, "line 1.*counts", {"header": True}, [10]),
        ("go,to\nfrom,to\n", "line 2.*header=False", {"header": False}, [1, 1]),
        ("source,target,calls\na,b,4\n", "weight='calls'", {"weight": "Calls"}, [4]),
        ("source,target,year\na,b,1999\n", "weight=None", {"weight": None}, [1]),
        ("a b 7 4\n", "weight=3 or weight=4", {"weight": 4}, [4]),
        ("1 2 2004\n2 3 1999\n", "line 1.*times", {"weight": 3}, [2004, 1999]),
        ("a,b,friend\nb,c,foe\n", "line 1.*no numbers.*a b friend", {"weight": None}, [1, 1]),
        ("kind,a,b,weight\nx,p,q,2\n", "columns=", {"columns": ("A", 3)}, [2]),
        ("a,b,2,\nb,c,3,x\nc,d,4,\n", "weight=3", {"weight": 3}, [2, 3, 4]),
        ("a\tb\t\nb\tc\tx\nc\td\t\n", "weight=None", {"weight": None}, [1, 1, 1]),
        ("id,u,v,weight\n0,1,2,5\n1,2,3,6\n", "columns=", {"columns": ("u", "v")}, [5, 6]),
        ("a:b:2\n", "line 1.*delimiter=", {"delimiter": ":"}, [2]),
    ],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(read, text, message, options, expected):
    with pytest.raises(nx.NetworkXError, match=message):
        read(text)
    assert list(read(text, **options).values()) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("# nothing\n", "only comments"),
        ("source,target\n", "no edges"),
        (CLEAN + "\nAnn,NA,inf\n", "line 6.*'inf'"),
        (CLEAN + "Ann,NA,nan\n", "line 5.*'nan'"),
        (CLEAN + "Ann,NA,\n", "line 5.*''"),
        (CLEAN + "Ann,NA,1,5\n", "line 5.*found 4"),
        (CLEAN + "Total,,1205.5\n", "line 5.*two nodes"),
        (CLEAN + '"Ann,NA,1\nBob,NA,1\n', "line 5.*quote"),
        ("Calls\n" + ROWS, "line 1.*title"),
        ("a;b;2,5\n", "line 1.*'2,5'"),
        ("a b 2,5\nb c 3\n", "line 1.*'2,5'"),
        ("a;b;950\nb;c;1.200\n", "line 2.*1.200 is ambiguous"),
        ("1,2.0\n2,3.0\n", "line 1: '2.0' and '2' look like one node"),
        ("1,1e+05\n100000,3\n", "line 1: '1e.05' and '100000'"),
        ("from,to\n-,-\n1,2\n2,3\n", "line 2: '-' is no number"),
        ("1,2\n#REF!,3\n2,3\n", "line 2: '#REF!' is no number"),
        ("1,2\n2,3\nTotal,5\n", "line 3: 'Total' is no number"),
        ("a b\n#a c\nb c\n", "line 2.*comment"),
        ("1 2\n2 3\n3 4 5\n", "line 3.*expected 2"),
        ("a b {}\nc\n", "line 2"),
        ("a,b\nb,Zo\xeb\n".encode("cp1252"), "line 2.*UTF-8"),
        (CLEAN.encode("utf-16"), "line 1.*UTF-8"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(read, content, message):
    with pytest.raises(nx.NetworkXError, match=rf"edges\.csv: .*{message}"):
        read(content)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"format": "xlsx"}, "one of edgelist"),
        ({"format": "gml", "header": True}, "header does not apply"),
        ({"weight": "cost"}, "attribute 'cost'"),
        ({"weight": 9}, "no column 9"),
        ({"weight": 1}, "different columns"),
        ({"weight": True}, "weight must be"),
        ({"columns": "ab"}, "two names"),
        ({"columns": ("a", "b")}, "no column 'a'"),
        ({"delimiter": "::"}, "one character"),
        ({"encoding": "klingon"}, "no text encoding"),
    ],
)
def test_bad_options(read, options, message):
    with pytest.raises(nx.NetworkXError, match=message):
        read(CLEAN, **options)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig", "mac-roman"])
def test_other_encodings_are_named_not_guessed(read, encoding):
    saved = "from,to\r\nZo\xeb,b\r\n".encode(encoding)
    assert read(saved, encoding=encoding) == {("Zo\xeb", "b"): 1}


def test_negative_weights_are_kept_for_communities_and_refused_by_cuts(read, tmp_path):
    assert read("% sym signed\n1 2 -1\n2 3 1\n") == {("1", "2"): -1, ("2", "3"): 1}
    with pytest.raises(nx.NetworkXError, match="signed network"):
        multiway_ncut(read_graph(tmp_path / "edges.csv"), 2)


@pytest.mark.parametrize("weight", ["weight", None])
def test_konect_events_leave_the_edges_that_were_not_removed(read, weight):
    events = "1 2 +1 10\n2 3 +1 11\n3 4 +1 12\n2 1 -1 13\n3 4 -1 14\n3 4 +1 15\n"
    assert read("% sym dynamic\n" + events, weight=weight) == {("2", "3"): 1, ("3", "4"): 1}
    assert ("1", "2") in read("% asym dynamic\n" + events, weight=weight)


def test_sides(tmp_path):
    (path := tmp_path / "edges").write_text("ann,tea\nbob,tea\nann,jam\n")
    G = read_graph(path, bipartite=True)
    assert dict(zip(G, G.sides, strict=True)) == {"ann": 0, "bob": 0, "tea": 1, "jam": 1}
    assert read_graph(path).sides is None
    path.write_text("% bip unweighted\n1 1\n1 2\n")
    assert read_graph(path).sides.tolist() == [False, True, True]


def test_numpy_scalars_in_dictionaries(read):
    text = "# a note\n0 1 {'weight': np.float64(2.5), 'seen': np.True_}\n1 2 {}\n"
    assert read(text) == {("0", "1"): 2.5, ("1", "2"): 1}
    assert read(text, bipartite=True) == {("L0", "R1"): 2.5, ("L1", "R2"): 1}
    assert read("# settings {'seed': 1}\n0 1 3\n") == {("0", "1"): 3}


def test_parquet(tmp_path):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")

    def edges(columns, **options):
        parquet.write_table(arrow.table(columns), tmp_path / "g.parquet", row_group_size=1)
        return list(
            read_graph(tmp_path / "g.parquet", **options).to_networkx().edges.data("weight")
        )

    numbered = {"Weight": [2, -3], "target": [7, 8], "source": [5, 7]}
    assert edges(numbered) == [("5", "7", 2), ("7", "8", -3)]
    named = {"a": arrow.array(["x", " y"]).dictionary_encode(), "b": ["y", "z"]}
    assert edges(named | {"__index_level_0__": [4, 9]}) == [("x", "y", 1), ("y", "z", 1)]
    assert edges(named | {"calls": [4, 9]}, weight="calls") == [("x", "y", 4), ("y", "z", 9)]
    for fault, message in ("source", "line 3.*two nodes"), ("Weight", "line 3.*weight"):
        with pytest.raises(nx.NetworkXError, match=message):
            edges(numbered | {fault: [1, None]})
