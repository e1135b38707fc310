from rig.text.table import columns


def test_a_table_is_plain_and_whole_whatever_the_terminal(monkeypatch):
    for name, value in (("COLUMNS", "20"), ("FORCE_COLOR", "1"), ("TERM", "dumb")):
        monkeypatch.setenv(name, value)
    long = "a b " * 50 + "c"
    assert columns([("[red]:car:", 1.50, ""), ("車", 20, long)]).split("\n") == [
        "[red]:car:  1.5",
        f"車          20   {long}",
    ]
