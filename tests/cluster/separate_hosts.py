"""A client, a scheduler and two workers as four hosts on one switch, and a fit during which a link is cut.

test_cluster_network.py runs this as the first process of new network, mount and process namespaces. So it sees
none of the machine's interfaces, and its hosts, links and mounts end with it. Each host has a disk of its own at
FOLDER/disk. They have only the installed programs in common.

python separate_hosts.py FOLDER READER STAGE DONE
"""

import os
import subprocess
import sys
from pathlib import Path

from distributed import Client
from made_up import themed_posts

import stbtm
from stbtm.corpus import blocks
from stbtm.sampling import shards

OPTIONS = {"topics": 3, "sweeps": 25}
CLIENT, SCHEDULER, WORKERS = "10.77.0.1", "10.77.0.2", ("10.77.0.3", "10.77.0.4")
ADDRESS = f"tcp://{SCHEDULER}:8786"


def run(*command):
    subprocess.run([*map(str, command)], check=True)


def link_of(host):
    return f"host{host.rsplit('.', 1)[1]}"


def start_host(host, disk, *dask_arguments):
    link = link_of(host)
    run("ip", "netns", "add", link)
    run("ip", "link", "add", link, "type", "veth", "peer", "name", "eth0", "netns", link)
    run("ip", "link", "set", link, "master", "switch", "up")
    run("ip", "-n", link, "address", "add", f"{host}/24", "dev", "eth0")
    for interface in ("lo", "eth0"):
        run("ip", "-n", link, "link", "set", interface, "up")
    on_its_own_disk = "sh", "-c", 'mount -t tmpfs disk "$0" && cd "$0" && exec "$@"', disk
    dask = sys.executable, "-m", "dask", *dask_arguments, "--host", host, "--no-dashboard"
    subprocess.Popen(["ip", "netns", "exec", link, *on_its_own_disk, *dask])


def start_cluster(disk):
    run("mount", "-t", "tmpfs", "names", "/run")  # where `ip netns` keeps them
    run("ip", "link", "set", "lo", "up")
    run("ip", "link", "add", "switch", "type", "bridge")
    run("ip", "address", "add", f"{CLIENT}/24", "dev", "switch")
    run("ip", "link", "set", "switch", "up")
    start_host(SCHEDULER, disk, "scheduler")
    for host in WORKERS:
        start_host(host, disk, "worker", ADDRESS, "--nthreads", "1", "--no-nanny")


def parquet_files():
    posts = themed_posts(2000)
    return {f"{number}.parquet": posts[number * 500 :][:500].to_parquet() for number in range(4)}


def main(folder, reader, stage, done):
    disk = folder / "disk"
    disk.mkdir()
    os.environ["TMPDIR"] = str(disk)
    start_cluster(disk)
    blocks.POSTS_PER_BLOCK, shards.shard_count = 700, lambda words, sizes: 4
    source, files = disk / "posts", parquet_files()

    def write_files():
        source.mkdir()
        for name, content in files.items():
            (source / name).write_bytes(content)

    write_files()
    stbtm.fit(source, **OPTIONS).save(folder / "local.stbtm")
    with Client(ADDRESS, timeout=120) as client:
        client.wait_for_workers(2, timeout=120)
        assert list(client.run(source.exists).values()) == [False, False]
        if reader == "workers":
            client.run(write_files)

        def cut_a_link(step):
            if (step.stage, step.done) == (stage, done):
                held = client.has_what()
                busiest = max(held, key=lambda worker: len(held[worker]))
                assert len(held) == 2
                assert held[busiest]
                [host] = (host for host in WORKERS if host in busiest)
                run("ip", "link", "set", link_of(host), "down")

        model = stbtm.fit(source, cluster=ADDRESS, progress=cut_a_link, **OPTIONS)
        model.save(folder / "spread.stbtm")
        assert len(client.nthreads()) == 1


if __name__ == "__main__":
    assert os.getpid() == 1, (
        "This changes the network and the mounts, so it runs only in namespaces of its own."
    )
    main(Path(sys.argv[1]), sys.argv[2], sys.argv[3], int(sys.argv[4]))
