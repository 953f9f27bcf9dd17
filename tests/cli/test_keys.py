import pytest


def test_a_key_is_printed_once_and_listed_without_its_secret(cli):
    made = cli("key", "create", "ana", "--read-only", "--note", "dashboard")
    secret = made.stdout.strip()
    assert secret.startswith("msk_default_")
    [listed] = cli.json("key", "list")
    assert (listed["owner"], listed["read_only"], listed["note"]) == ("ana", True, "dashboard")
    assert secret not in made.stderr + cli("key", "list").output + str(listed)
    assert cli.json("-s", "other", "key", "list") == []


@pytest.mark.sqlite_only
def test_the_secret_is_in_no_file(cli, home):
    secret = cli.json("key", "create")["key"].rsplit("_", 1)[1].encode()
    assert not any(secret in file.read_bytes() for file in home.rglob("*") if file.is_file())


def test_a_key_is_revoked_by_a_prefix_of_its_id_or_by_itself(cli):
    first, second, _ = (cli.json("key", "create") for _ in range(3))
    revoked = cli.json("key", "revoke", first["id"][:9].upper())
    assert cli.json("key", "revoke", first["id"]) == revoked
    cli("key", "revoke", second["key"])
    assert [bool(key["revoked_at"]) for key in cli.json("key", "list")] == [True, True, False]


def test_an_unknown_id_revokes_nothing_and_a_mistyped_secret_is_not_repeated(cli):
    mistyped = cli.json("key", "create")["key"][:-1]
    assert mistyped not in cli("key", "revoke", mistyped, code=1).output
    cli("key", "revoke", " ", code=2)
    assert cli.json("key", "list")[0]["revoked_at"] is None


def test_a_model_can_neither_create_nor_revoke(cli):
    made = cli.json("key", "create")
    assert "model cannot" in cli("--as", "model", "key", "create", code=2).stderr
    cli("--as", "model", "key", "revoke", made["id"], code=2)
    assert [key["revoked_at"] for key in cli.json("key", "list")] == [None]
