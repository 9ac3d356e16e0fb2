import pytest

from tests.exchange.samples import bring, hyperdrive, oggdude, refused, roll20, values


def test_oggdude_gives_the_final_morality_and_every_pair(new):
    game = new()
    bring(game, oggdude("Vos, <b>Tessa</b>", pairs=[("BRAVERY", "ANGER"), ("LOVE", "JEALOUSY")]))
    hero = game["Vos, <b>Tessa</b>"]
    assert (hero["morality"], hero["conflict"], hero["force_user"]) == (62, 0, True)
    assert (hero["strengths"], hero["weaknesses"]) == (["Bravery", "Love"], ["Anger", "Jealousy"])


def test_oggdude_keys_that_are_not_the_word_in_capitals(new):
    words = {
        "APATHY": "Weakness",
        "APATHYW": "Apathy",
        "CLEVER": "Cleverness",
        "CLOSEDMIND": "Closed-mindedness",
        "COLDHEART": "Cold-heartedness",
        "CONDEMN": "Condemnation",
        "CONDES": "Condescension",
        "FRUGAL": "Frugality",
        "GUARDED": "Guardedness",
        "MALLEAB": "Malleability",
        "MARTYR": "Martyrdom",
        "NAIVETE": "Naïveté",
        "OBSTINATENESS": "Obstinance",
        "PATIENT": "Patience",
        "RIGHT": "Righteousness",
        "SOPH": "Sophism",
    }
    taken = values(new(), oggdude(pairs=[("MERCY", key) for key in words]))["Tessa"]
    assert (taken["strengths"], taken["weaknesses"]) == (["Mercy"], list(words.values()))


@pytest.mark.parametrize(
    ("rating", "more", "force_user"),
    [
        ("", "", False),
        ("<ForSkills>true</ForSkills><CareerRanks>0</CareerRanks><NoRanks>false</NoRanks>", "", False),
        ("<ForChars>false</ForChars><CareerRanks>1</CareerRanks>", "", True),
        ("<TalentRanks>1</TalentRanks><InjuryRanks>-1</InjuryRanks>", "", False),
        (
            "",
            "<Powers><Attributes><ForceRating><CareerRanks>2</CareerRanks></ForceRating></Attributes></Powers>",
            False,
        ),
    ],
)
def test_without_a_pair_only_the_force_rating_makes_a_force_user(new, rating, more, force_user):
    assert values(new(), oggdude(pairs=(), rating=rating, more=more))["Tessa"]["force_user"] is force_user


def test_a_large_portrait_is_no_trouble(new):
    assert values(new(), oggdude(more=f"<Portrait>{'QUJD' * 220_000}</Portrait>"))["Tessa"]["morality"] == 62


def test_an_adversary_is_an_npc(new):
    game = new()
    bring(game, "<Adversary><Name>Moff Tarn</Name><Description>A schemer.</Description></Adversary>")
    assert (game["Moff Tarn"]["npc"], game["Moff Tarn"]["force_user"]) == (True, False)


def test_hyperdrive(new):
    assert values(new(), hyperdrive(pairs=[("Caution", "Fear"), ("Pride", "Cold-heartedness")])) == {
        "Ilo": {
            "morality": 44,
            "strengths": ["Caution", "Pride"],
            "weaknesses": ["Fear", "Cold-heartedness"],
            "force_user": True,
        }
    }


def test_a_nameless_character_is_named_after_the_file(new):
    taken = values(new(), hyperdrive(name="", pairs=[("", "")], rating=0), name="saves/Old Ben.json")
    assert taken == {"Old Ben": {"morality": 44, "force_user": False}}


@pytest.mark.parametrize(("wisdom", "level"), [(14, 3), ("14", "3"), (14.0, " 3 ")])
def test_roll20_numbers_may_be_text(new, wisdom, level):
    assert values(new("5e"), roll20(wisdom, level)) == {"Sefa": {"wisdom": 14, "level": 3}}


@pytest.mark.parametrize(
    ("rules", "content", "cause"),
    [
        ("5e", oggdude(), "another game"),
        ("saga", hyperdrive(), "gloam new ffg"),
        ("d20", roll20(), "gloam new 5e"),
        ("5e", {"name": "Pilot", "attribs": [{"name": "brawn", "current": 2}]}, "another game"),
        ("ffg", oggdude(morality="high"), 'MoralityValue is "high"'),
        ("ffg", oggdude(morality=140), '"Tessa": morality cannot be "140"'),
        ("ffg", hyperdrive(score=50.5), 'Morality.Score is "50.5"'),
        ("ffg", oggdude()[:200], "not valid XML"),
        ("ffg", "<Vehicle><Name>Skiff</Name></Vehicle>", "It is XML, but no character"),
        ("ffg", '<!DOCTYPE a [<!ENTITY b "c">]><Adversary><Name>&b;</Name></Adversary>', "It is XML, but"),
        ("ffg", '{"Name": "Ilo",}', "not valid JSON"),
        ("ffg", '```json\n{\n"name": "Ilo"\n}\n```', "not valid JSON"),
        ("ffg", {"colour": "red"}, "It is JSON, but no character"),
        ("ffg", b"%PDF-1.7", "PDF"),
        ("ffg", b"\xd0\xcf\x11\xe0\xa1", "xls"),
        ("ffg", " \n", "empty"),
    ],
)
def test_a_file_that_does_not_fit_is_refused_with_its_cause(new, rules, content, cause):
    assert cause in refused(new(rules), content)["message"]


def test_house_rules_count_as_the_game_that_they_build_on(new):
    assert "Tessa" in values(new("ffg-book"), oggdude())
