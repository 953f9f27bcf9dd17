"""Looking into a sync folder, and syncing until it is quiet."""

from string import hexdigits


def files_in(folder):
    return {path: path.read_bytes() for path in sorted(folder.rglob("*")) if path.is_file()}


def holds(folder, text):
    assert text.strip(hexdigits) or len(text) >= 16, "a random id may hold this by chance"
    return any(text.encode() in data for data in files_in(folder).values())


def sync(*stacks):
    return [stack.sync() for stack in stacks]


def settle(folder, *stacks):
    """Sync until a whole round writes nothing, which must happen soon."""
    for _ in range(5):
        before = files_in(folder)
        reports = sync(*stacks)
        if files_in(folder) == before:
            assert not any(report.problems for report in reports), reports
            return
    raise AssertionError("the machines never stop writing")
