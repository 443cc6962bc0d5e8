import pytest
from sqlalchemy import select

from commonwhy.annotation.access import credentials as access
from commonwhy.annotation.access.credentials import identify, issue_link, log_in, set_password
from commonwhy.annotation.access.joining import follow_link
from commonwhy.annotation.store.schema import metadata
from commonwhy.core.errors import UserError

PASSWORD = "correct horse"


def test_secrets_are_stored_hashed(database):
    set_password(database, PASSWORD)
    link = issue_link(database, "guest", "talk")
    secrets = [
        PASSWORD,
        link,
        log_in(database, PASSWORD, "a"),
        follow_link(database, link, None)[1],
    ]
    with database.reading() as connection:
        stored = str([connection.execute(select(t)).all() for t in metadata.sorted_tables])
    assert "$argon2id$" in stored
    assert not [secret for secret in secrets if secret in stored]


def test_logins_are_throttled_for_each_address(database, clock):
    set_password(database, PASSWORD)
    for _ in range(5):
        with pytest.raises(UserError, match="not the password"):
            log_in(database, "guess", "a")
    with pytest.raises(access.TooManyAttemptsError):
        log_in(database, PASSWORD, "a")
    assert log_in(database, PASSWORD, "b")
    clock.time += access.THROTTLE_SECONDS + 1
    assert log_in(database, PASSWORD, "a")


@pytest.mark.parametrize("ending", ["new password", "log out", "time"])
def test_a_researchers_session_ends(database, clock, ending):
    set_password(database, PASSWORD)
    token = log_in(database, PASSWORD, "a")
    assert identify(database, token) == (True, [access.Pass("researcher")])
    if ending == "new password":
        set_password(database, "another horse")
    elif ending == "log out":
        access.log_out(database, token)
    else:
        clock.time += access.SESSION_SECONDS
    assert identify(database, token) == (True, [])
