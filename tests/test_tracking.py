"""`track_communities` and `plot.flows`, on planted histories."""

from datetime import timedelta
from itertools import combinations

import networkx as nx
import numpy as np
import pytest

from nx_spectralcut import compare_partitions, limit_threads, track_communities

pd = pytest.importorskip("pandas")

SIZE = 240


def history(drift, times=9):
    """Five groups. The first two merge at time 3, and the third splits at time 6."""
    rng, groups = np.random.default_rng(0), np.repeat(range(5), [50, 40, 80, 35, 35])
    for time in range(times):
        groups = np.where(rng.random(SIZE) < drift, rng.permutation(groups), groups)
        groups[(groups == 1) & (time == 3)] = 0
        groups[(groups == 2) & (time == 6) & (np.arange(SIZE) % 5 < 2)] = 5
        yield groups


def sampled(truth, degree):
    rng, graphs = np.random.default_rng(1), []
    for groups in truth:
        chances = (groups[:, None] == groups) / np.bincount(groups)[groups] + 0.25 / SIZE
        upper = np.triu(rng.random((SIZE, SIZE)) < degree * chances, 1)
        graphs.append((upper + upper.T).astype(float))
    return graphs


def score(tracks, truth):
    pairs = zip(tracks.partitions, truth, strict=True)
    return np.mean([compare_partitions(*pair).adjusted_mutual_information for pair in pairs])


def cliques(*groups):
    return nx.Graph(pair for group in groups for pair in combinations(group, 2))


def events(tracks):
    return list(tracks.events.itertuples(index=False, name=None))


@pytest.mark.parametrize("memory", [None, 0.4])
def test_memory_helps_and_events_keep_their_times(memory):
    truth = list(history(0.01))
    graphs = sampled(truth, 4)
    tracks = track_communities(graphs, memory=memory)
    assert score(tracks, truth) > 0.95 > 0.9 > score(track_communities(graphs, memory=0), truth)
    assert events(tracks) == [(3, "merge", (1, 2), (1,)), (6, "split", (0,), (0, 5))]
    assert np.mean(tracks.partitions[0][-70:] == tracks.partitions[-1][-70:]) > 0.85


@pytest.mark.parametrize("memory", [0.25, 0.5, 1])
def test_memory_does_not_hide_a_clear_merge(memory):
    sizes = [[30, 20, 20]] * 2 + [[50, 20]] * 2
    graphs = [nx.random_partition_graph(own, 0.6, 0.01, seed=at) for at, own in enumerate(sizes)]
    assert [event[:2] for event in events(track_communities(graphs, memory=memory))] == [
        (2, "merge")
    ]


def test_memory_is_short_where_groups_do_not_last():
    assert track_communities(sampled(history(1, times=4), 10)).memory == 0
    assert track_communities(sampled([np.arange(SIZE) % 4] * 8, 1.5)).memory >= 0.5


def test_births_deaths_and_absences():
    a, b, c, d = range(8), range(10, 17), range(20, 26), range(30, 35)
    graphs = {"w": cliques(a, b, c), "x": cliques(c, a), "y": nx.Graph(), "z": cliques(d, b, a)}
    graphs["x"].add_node("alone")
    tracks = track_communities(graphs)
    assert events(tracks) == [("y", "death", (2,), ()), ("z", "birth", (), (4,))]
    assert tracks.partitions[2:] == [[], [set(a), set(b), set(), set(), set(d)]]
    table = tracks.to_dataframe()
    assert table.groupby("node")["community"].nunique().max() == 1
    assert table["time"].value_counts().to_dict() == {"w": 21, "x": 15, "z": 20}
    assert "1 birth" in repr(tracks)


def test_a_community_outlives_all_its_members():
    tracks = track_communities(cliques(range(t, t + 8), range(50, 56)) for t in range(0, 20, 2))
    assert tracks.events.empty
    assert tracks.partitions[-1][0] == set(range(18, 26))


def test_seeds_and_threads():
    graphs = sampled(history(0.1, times=3), 2)
    with limit_threads(1):
        expected = track_communities(graphs, memory=0.15).to_dataframe()
    with limit_threads(3):
        assert track_communities(graphs, memory=0.15).to_dataframe().equals(expected)
    assert not track_communities(graphs, memory=0.15, seed=1).to_dataframe().equals(expected)


def test_weight_names_the_attribute():
    G = nx.complete_graph(12)
    nx.set_edge_attributes(G, {(u, v): 9 if u % 2 == v % 2 else 0.1 for u, v in G.edges}, "calls")
    table = nx.to_pandas_edgelist(G).assign(time=0)
    assert len(track_communities([G, G], weight="calls").partitions[0]) == 2
    assert track_communities(table, weight="calls").partitions[0].nunique() == 2
    assert track_communities(table, weight=None).partitions[0].nunique() == 1


def contacts(times):
    return pd.DataFrame({"when": times, "source": list("abcd"), "target": list("bcde")})


DATES = ["2024-04-01 09:10", "2024-01-07 23:59", "2024-01-08 00:20", "2024-01-08 00:50"]
HOURS = ["2024-01-07 23:00", "2024-01-08", "2024-04-01 09:00"]


@pytest.mark.parametrize(
    ("times", "every", "starts"),
    [
        (DATES, "1h", HOURS),
        (DATES, timedelta(minutes=60), HOURS),
        ([pd.Timestamp(date).timestamp() for date in DATES], "hour", HOURS),
        (
            pd.to_datetime(DATES).tz_localize("Asia/Tokyo"),
            "1D",
            ["2024-01-07", "2024-01-08", "2024-04-01"],
        ),
        (DATES, "1w", ["2024-01-01", "2024-01-08", "2024-04-01"]),
        (DATES, "3mo", ["2024-01-01", "2024-04-01"]),
        ([2011, 1999, 2000, 2004], 5, [1995, 2000, 2010]),
        ([0.3, 0.05, 0.1, 0.19], 0.1, [0, 0.1, 3 * 0.1]),
        (["10", "2", "9", "9"], None, [2, 9, 10]),
    ],
)
def test_a_table_is_cut_into_intervals(times, every, starts):
    tracks = track_communities(contacts(times), time="when", every=every)
    assert tracks.times == [pd.Timestamp(t) if isinstance(t, str) else t for t in starts]
    assert sorted(tracks.partitions[-1].index) == ["a", "b"]


def test_polars_tables_get_polars_answers():
    polars = pytest.importorskip("polars")
    table = polars.DataFrame(contacts(DATES).to_dict("list"))
    last = track_communities(table, time="when", every="1d").partitions[-1]
    assert last["node"].to_list() == ["a", "b"]


@pytest.mark.parametrize(
    ("snapshots", "options", "message"),
    [
        ([], {}, "no snapshots"),
        (nx.path_graph(3), {}, "not one Graph"),
        ([nx.path_graph(3)], {"every": "1h"}, "table of edges"),
        ([nx.path_graph(3)], {"memory": 2}, "memory"),
        (contacts(DATES), {}, "no column 'time'"),
        (contacts([*DATES[:3], "noon"]), {"time": "when"}, "'noon' in row 3"),
        (contacts(["01/02/2024"] * 4), {"time": "when"}, "row 0 cannot be read"),
        (contacts([1, None, 2, 3]), {"time": "when"}, "row 1 is missing"),
        (contacts([1, 2, np.inf, 3]), {"time": "when"}, "row 2 is not finite"),
        (contacts([1.7e12] * 4), {"time": "when", "every": "1h"}, "in seconds"),
        (contacts(DATES), {"time": "when", "every": "1m"}, "every must"),
        (contacts(DATES), {"time": "when", "every": 5}, "every must"),
    ],
)
def test_bad_input_is_named(snapshots, options, message):
    with pytest.raises(nx.NetworkXError, match=message):
        track_communities(snapshots, **options)


def test_flows_draws_each_community_and_each_move_to_scale():
    ax = pytest.importorskip("matplotlib.figure").Figure().add_subplot()
    from nx_spectralcut import plot

    graphs = {"$a": cliques(range(9), range(9, 15)), "$b$": cliques(range(15), range(20, 24))}
    assert plot.flows(track_communities(graphs, memory=0), ax) is ax
    ribbons, bars = ax.collections
    heights = [
        [p.vertices[-2, 1] - p.vertices[0, 1] for p in c.get_paths()] for c in (ribbons, bars)
    ]
    assert heights == [pytest.approx([9, 6]), pytest.approx([9, 6, 15, 4])]
    first, second, merged, born = map(tuple, bars.get_facecolors())
    assert first == merged
    assert len({first, second, born}) == 3
    assert [label.get_text() for label in ax.get_xticklabels()] == list(graphs)
    with pytest.raises(nx.NetworkXError, match="track_communities"):
        plot.flows(graphs)
