from types import SimpleNamespace

import networkx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import block_diag, csr_array
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from searcher.clustering.eigenvectors import leading_eigenvectors
from searcher.clustering.graph import embed_points, graph_of_cosines
from searcher.clustering.k_means import k_means
from searcher.clustering.spectral import Walk, _best_moves, modularity, refined, spectral


def planted(sizes, seed, within=0.3, between=0.02):
    groups = np.repeat(np.arange(len(sizes)), sizes)
    chances = np.where(groups[:, None] == groups, within, between)
    random = np.random.default_rng(seed)
    edges = np.triu(random.random(chances.shape) < chances, 1) * random.random(chances.shape)
    return csr_array(edges + edges.T), groups


@given(st.integers(0, 10_000), st.integers(3, 12), st.integers(1, 4))
def test_no_move_to_a_neighbours_group_beats_the_best_move(seed, size, k):
    graph, _ = planted([size], seed, within=0.6)
    labels = np.random.default_rng(seed).integers(k, size=size)
    for row, wish in enumerate(_best_moves(graph, graph.sum(axis=1), labels, np.arange(size))):
        choices = {labels[row], *labels[graph[[row]].indices]}
        after = {
            to: modularity(graph, np.where(np.arange(size) == row, to, labels)) for to in choices
        }
        assert after[wish] == pytest.approx(max(after.values()), abs=1e-9)


@given(st.integers(0, 10_000), st.integers(8, 30), st.integers(1, 4))
def test_modularity_equals_that_of_networkx(seed, size, k):
    graph, _ = planted([size], seed, within=0.6)
    labels = np.random.default_rng(seed).integers(k, size=size)
    groups = networkx.utils.groups(dict(enumerate(labels))).values()
    expected = networkx.community.modularity(networkx.Graph(graph), groups)
    assert modularity(graph, labels) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("size", [40, 320], ids=["dense solver", "sparse solver"])
def test_the_walk_has_the_spectrum_that_networkx_finds(size):
    graph, _ = planted([size, size], 0)
    laplacian = np.sort(networkx.normalized_laplacian_spectrum(networkx.Graph(graph)))
    assert Walk.on(graph, 4, 0).eigenvalues == pytest.approx(1 - laplacian[:4] / 2, abs=1e-3)


def test_a_graph_in_pieces_is_cut_into_its_components():
    graph, _ = planted([50, 40, 30], 0, within=0.4, between=0)
    groups = networkx.utils.groups(dict(enumerate(spectral(graph, 3, 0)))).values()
    components = networkx.connected_components(networkx.Graph(graph))
    assert set(map(frozenset, groups)) == set(map(frozenset, components))


def test_a_large_graph_without_weight_is_clustered_without_an_error():
    assert len(spectral(csr_array((700, 700)), 3, 0)) == 700


def test_misplaced_documents_settle_among_their_neighbours():
    graph, groups = planted([60, 60], 0, within=0.5)
    start = groups.copy()
    start[::7] = 1 - start[::7]
    assert (refined(graph, start, 0) == groups).all()


@pytest.mark.parametrize("k", [2, 5, 17, 39])
def test_as_many_groups_come_back_as_were_asked_for(k):
    assert len(np.unique(spectral(planted([20, 20], 1, within=0.6)[0], k, 0))) == k


@pytest.mark.parametrize("k", [4, None])
@pytest.mark.parametrize("between", [0, 0.01])
def test_uneven_groups_are_found_whether_or_not_they_touch(k, between):
    graph, groups = planted([300, 200, 120, 60], 2, between=between)
    assert adjusted_rand_score(groups, spectral(graph, k, 0)) > 0.98


def test_islands_of_outliers_do_not_take_the_clusters():
    graph, groups = planted([300, 300], 3)
    islands = [csr_array(1 - np.eye(3))] * 4
    labels = spectral(csr_array(block_diag([graph, *islands])), 2, 0)
    assert adjusted_rand_score(groups, labels[:600]) > 0.98


@pytest.mark.parametrize(
    ("vectors", "cosine"),
    [
        ({"wikipedia": [1, 1, -1, -1], "collection": [1, -1, 1, -1]}, 0),
        ({"wikipedia": [1, -1, 1, -1], "collection": [1, -1, 1, -1], "encoder": [1, 1, 0, 0]}, 0.6),
    ],
)
def test_an_encoder_outweighs_the_other_spaces_which_count_alike(vectors, cosine):
    columns = {space: np.float32(values)[:, None] for space, values in vectors.items()}
    points = embed_points(SimpleNamespace(vectors=columns))
    assert points[0] @ points[:2].T == pytest.approx([1, cosine], abs=1e-6)


@pytest.mark.parametrize("between", [0, 0.01], ids=["repeated eigenvalues", "connected"])
def test_the_eigenvectors_are_orthonormal_and_have_the_eigenvalues_of_lapack(between):
    graph, _ = planted([70] * 10, 1, between=between)
    roots = np.sqrt(graph.sum(axis=1))
    matrix = (graph / roots / roots[:, None]).tocsr().astype(np.float32)
    values, vectors = leading_eigenvectors(matrix, 14, 0)
    assert values == pytest.approx(np.linalg.eigvalsh(matrix.toarray())[::-1][:14], abs=2e-3)
    assert vectors.T @ vectors == pytest.approx(np.eye(14), abs=1e-3)
    assert matrix @ vectors == pytest.approx(vectors * values, abs=1e-2)


@pytest.mark.parametrize("size", [300, 5_000], ids=["all points", "a sample"])
def test_k_means_is_as_tight_as_scikit_learns(size):
    points = make_blobs(size, 6, centers=9, cluster_std=3, random_state=0)[0].astype(np.float32)

    def inertia(labels):
        return sum(points[labels == at].var(axis=0).sum() * sum(labels == at) for at in range(9))

    ours = min(inertia(k_means(points, 9, seed)) for seed in range(5))
    assert ours < 1.01 * KMeans(9, n_init=5, random_state=0).fit(points).inertia_


def test_k_means_makes_no_more_clusters_than_there_are_different_points():
    labels = k_means(np.eye(3, dtype=np.float32).repeat(4, axis=0), 5, 0)
    assert adjusted_rand_score(np.arange(3).repeat(4), labels) == 1


def test_the_principal_components_of_a_large_collection_keep_its_neighbours(examples, monkeypatch):
    with examples._engine.ranker() as ranker:
        views = ranker.snapshot.batch(ranker.snapshot.doc_ids()).whole
    weights = dict.fromkeys(views.vectors, 1)
    exact = graph_of_cosines(views, weights).toarray()
    monkeypatch.setattr("searcher.clustering.graph.MAX_EXACT_DOCUMENTS", len(views) - 1)
    assert graph_of_cosines(views, weights).toarray() == pytest.approx(exact, abs=1e-3)
