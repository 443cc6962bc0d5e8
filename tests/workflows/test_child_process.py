import subprocess
import sys

import psutil

from benchmarks.harness.server import ROOT, wait_until

SERVER = """
import os, sys, psutil
from commonwhy.annotation.store.database import Database
from commonwhy.workflows.study.child_process import run_in_child

def job(database, server):
    print(os.getpid(), flush=True)
    psutil.Process(server).kill()
    return bytes(1_000_000)

run_in_child(Database(sys.argv[1]), job, os.getpid())
"""


def test_a_child_with_a_large_result_does_not_outlive_a_killed_server(tmp_path):
    command = [sys.executable, "-c", SERVER, tmp_path / "studies.db"]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE) as server:
        child = int(server.stdout.readline())

    def has_ended():
        try:
            return psutil.Process(child).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_until(has_ended, 30)
