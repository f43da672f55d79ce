from stbtm.cluster.connection import connected, worker_threads


def test_a_given_client_stays_open(cluster):
    with connected(cluster) as client:
        assert client is cluster
    assert cluster.submit(worker_threads).result() == 1
