"""Work on a Dask cluster. `distributed` is an extra, so it is imported only once a cluster is given."""
