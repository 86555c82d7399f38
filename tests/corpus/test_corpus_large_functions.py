"""What must hold at sizes past a function's rounds of edits, and where joins follow their dominators."""

import pytest

from lvtools.process import run

MANY = 300


@pytest.fixture(params=["cpu", "vulkan"])
def optimized(request, llvm, plugin, tmp_path):
    def optimized(body):
        source = tmp_path / "large.ll"
        head = "declare void @effect(i32)\ndefine i32 @f(i32 %x, i1 %c, ptr %p) {\nentry:\n"
        source.write_text(head + "\n".join(body) + "\n}\n")
        command = (llvm.tool("opt"), f"-load-pass-plugin={plugin}", "-passes=lv-pipeline", "-S", source)
        module = run(*command, env={"LV_BACKEND": request.param, "LV_VERIFY": "1"}).stdout
        # The heading has the file's path, and so the test's name.
        return module[module.index("\ndefine ") :]

    return optimized


def switch(default):
    return f"switch i32 %x, label %{default} [" + " ".join(f"i32 {k}, label %k{k}" for k in range(MANY)) + "]"


def test_a_long_line_of_blocks_becomes_one(optimized):
    line = [f"call void @effect(i32 {k})\nbr label %k{k}\nk{k}:" for k in range(MANY)]
    assert "br " not in optimized([*line, "ret i32 0"])


@pytest.mark.parametrize("default", ["join", "rest"])
def test_a_large_switch_skips_its_empty_arms(optimized, default):
    arms = [f"k{k}:\nbr label %join" for k in range(MANY)]
    arguments = [f"[1, %k{k}]" for k in range(MANY)] + ["[2, %rest]"] + ["[1, %entry]"] * (default == "join")
    rest = "br i1 %c, label %rest, label %cases\ncases:" * (default == "join")
    phi = "%r = phi i32 " + ", ".join(arguments).replace("%entry", "%cases")
    body = [rest, switch(default), *arms, "rest:\ncall void @effect(i32 0)\nbr label %join", "join:", phi]
    assert "\nk" not in optimized([*body, "ret i32 %r"])


def test_all_edges_that_decide_a_branch_go_past_it(optimized):
    arms = [f"k{k}:\ncall void @effect(i32 {k})\nbr label %test" for k in range(MANY)]
    arguments = ", ".join(f"[{'true' if k % 2 else 'false'}, %k{k}]" for k in range(MANY))
    test = f"test:\n%t = phi i1 [%c, %entry], {arguments}\nbr i1 %t, label %yes, label %no"
    ends = "yes:\ncall void @effect(i32 -1)\nret i32 1\nno:\ncall void @effect(i32 -2)\nret i32 0"
    assert "phi" not in optimized([switch("test"), *arms, test, ends])


def test_edges_that_lack_room_for_their_rows_hold_up_no_other_edit(optimized):
    columns = range(40)
    arms = [f"k{k}:\ncall void @effect(i32 {k})\nbr label %inner" for k in range(MANY)]
    inner = [f"%a{j} = phi i32 " + ", ".join(f"[{k + j}, %k{k}]" for k in range(MANY)) for j in columns]
    outer = [f"%b{j} = phi i32 [%a{j}, %inner], [%x, %entry]" for j in columns]
    uses = [f"call void @effect(i32 %b{j})" for j in columns]
    triangle = (
        "br i1 %c, label %arm, label %end\narm:\nbr label %end\nend:\n%r = phi i32 [%x, %arm], [7, %outer]"
    )
    body = [switch("outer"), *arms, "inner:", *inner, "br label %outer\nouter:", *outer, *uses, triangle]
    assert "select" in optimized([*body, "ret i32 %r"])


def test_a_long_chain_of_tests_becomes_a_few_switches(optimized):
    tests = [
        f"%t{k} = icmp eq i32 %x, {k}\nbr i1 %t{k}, label %k{k}, label %n{k}\n"
        f"k{k}:\ncall void @effect(i32 {k})\nret i32 0\nn{k}:"
        for k in range(MANY)
    ]
    result = optimized([*tests, "ret i32 1"])
    # Two neighbours that are left have over 64 edges together.
    assert result.count("icmp") + result.count("switch") <= 2 * MANY // 63 + 1


def large(body):
    exits = [
        f"%t{k} = icmp ult i32 %x, {k + 1}\nbr i1 %t{k}, label %out, label %n{k}\nn{k}:" for k in range(60)
    ]
    return [*exits, body, "out:\nret i32 -1"]


def test_a_phi_in_a_large_function_sees_an_edge_that_a_condition_drops(optimized):
    body = """%low = icmp ult i32 %x, 60
    br i1 %low, label %never, label %join
    never:
    call void @effect(i32 0)
    br label %join
    join:
    %r = phi i32 [%x, %never], [4, %n59]
    %sum = add i32 %r, 3
    ret i32 %sum"""
    assert "ret i32 7" in optimized(large(body))


@pytest.mark.parametrize(
    ("arm", "is_forwarded"),
    [
        ("%q = udiv i32 9, %x\nbr label %join", True),
        ("%q = udiv i32 9, %x\ncall void @effect(i32 0)\nbr label %join", False),
        # The loop's latch may come after the join in block order.
        (
            "%q = udiv i32 9, %x\nbr i1 %t, label %latch, label %join\n"
            "latch:\nstore i32 1, ptr %p\nbr label %arm",
            False,
        ),
    ],
    ids=["quiet", "call", "loop"],
)
def test_a_load_in_a_large_function_looks_past_a_join_only_if_nothing_writes(optimized, arm, is_forwarded):
    body = f"""store i32 5, ptr %p
    %t = icmp eq i32 %x, 99
    br i1 %c, label %arm, label %join
    arm:
    {arm}
    join:
    %r = phi i32 [%q, %arm], [0, %n59]
    %v = load i32, ptr %p
    %sum = add i32 %r, %v
    ret i32 %sum"""
    assert ("load" not in optimized(large(body))) == is_forwarded
