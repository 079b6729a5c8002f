import pytest
from support import example, needs, run

import dagym


def mean_jct(table, policy):
    return float(next(row for row in table.splitlines() if row.startswith(policy)).split()[1])


def test_heuristic():
    table = example("heuristic", "--quick")
    assert mean_jct(table, "LeastWorkFirst") < mean_jct(table, "random")


def test_tree_search():
    table = example("tree_search", "--quick")
    assert mean_jct(table, "TreeSearch") <= mean_jct(table, "fifo")


@needs("sb3_contrib")
@pytest.mark.parametrize("flags", [[], ["--subprocess"]])
def test_maskable_ppo(flags):
    assert mean_jct(example("maskable_ppo", "--quick", *flags), "maskable_ppo") > 0


@needs("torch_geometric")
def test_imitation():
    table = example("imitate_pyg", "--quick")
    assert mean_jct(table, "imitation") < mean_jct(table, "random")


@needs("torch", "safetensors")
def test_pytorch_gives_gos_logits_on_another_time_scale(checkpoint):
    assert "differ by" in example("checkpoint_torch", checkpoint, "--quick", "--workload=layered")


@needs("torch", "safetensors")
def test_pytorch_gives_gos_logits_for_unordered_options(tmp_path):
    flags = ["--env=packing", "--steps=2000", "--batch=2000", "--jobs=5", "--episodes=0"]
    run(dagym.command_path("train"), f"--out={tmp_path}", *flags)
    assert "differ by" in example("checkpoint_torch", tmp_path / "last.safetensors", "--quick")


def test_small_paper(tmp_path):
    printed = example("small_paper", "--quick", "--out", tmp_path)
    assert "urgent_jct" in printed
    table = (tmp_path / "table.md").read_text()
    assert all(f"| {name}" in table for name in ("wsw", "tuned rule", "learned"))
    assert "learned" in (tmp_path / "table.tex").read_text()
    assert "learned" in (tmp_path / "report.html").read_text()
