import gc
import tracemalloc

import pytest

from tests.exchange.samples import bring, ods, refused, values, xlsx

CLEAN = 'name,wisdom,level,score,force_sensitive\n"Vos, Zoë",14,3,2,true\nDax,9,1,0,false\n'
PARTY = {
    "Vos, Zoë": {"wisdom": 14, "level": 3, "score": 2, "force_sensitive": True},
    "Dax": {"wisdom": 9, "level": 1, "score": 0, "force_sensitive": False},
}
ROWS = [
    ["Name", "Wis", "Lvl", "DSP", "Force Sensitive"],
    ["Vos, Zoë", 14.0, 3, "2", True],
    ["Dax", 9, 1, 0, False],
]
SEMICOLONS = "NAME;Wis.;Lvl;DSP;Force-Sensitive\nVos, Zoë;14,0;3;2;Yes\nDax;9,00;1;0;N\n"
VARIANTS = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "semicolons": SEMICOLONS,
    "separator line": "sep=;\n" + SEMICOLONS,
    "tabs": SEMICOLONS.replace(";", "\t"),
    "title": 'Our party, season "2"\nName,Dawn Patrol\n\n' + CLEAN,
    "title with a stray quote": '"Dawn" Patrol\n' + CLEAN,
    "title in brackets": "[Dawn Patrol]\n" + CLEAN,
    "empty rows": "\n,,,,\n" + CLEAN.replace("\n", "\n\n , ,,,\n"),
    "a whole sheet of empty rows": CLEAN + ",,,,\r\n" * 1_048_573,
    "tick boxes below": CLEAN + ",,,,FALSE\n",
    "repeated header": CLEAN.replace("\nDax", "\n" + CLEAN.split("\n")[0] + "\nDax"),
    "decimals": CLEAN.replace("14,", "14.0,").replace("9,", "9.00E+00,"),
    "spaces": CLEAN.replace(",1", ",  1").replace("name,", " name ,"),
    "another order": 'Sensitive,Dark Side Score,level,Character,WISDOM\n1,2,3,"Vos, Zoë",14\n0,0,1,Dax,9',
    "margin": ",," + CLEAN.replace("\n", ",\n,,"),
    "table from a wiki": "```\n|name|wis|lvl|dss|sensitive|\n|---|--:|---|---|---|\n"
    "|Vos, Zoë|14|3|2|x|\n|Dax|9|1|0|no|\n```",
    "xlsx": xlsx(ROWS),
    "xlsx with a title and a margin": xlsx([["Party"], [], *([None, *row] for row in ROWS)]),
    "ods": ods([["Party"], [None], *ROWS]),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_sheet_as_people_save_it_gives_the_clean_result(new, variant):
    reply = bring(new("5e"), VARIANTS[variant])
    assert ({one["name"]: one["values"] for one in reply["taken"]}, reply["left"]) == (PARTY, [])


@pytest.mark.parametrize("encoding", ["cp1252", "mac-roman"])
def test_other_encodings_must_be_named(new, encoding):
    game = new("5e")
    message = refused(game, CLEAN.encode(encoding))["message"]
    assert "UTF-8" in message
    assert "--encoding" in message
    assert values(game, CLEAN.encode(encoding), encoding=encoding) == PARTY


@pytest.mark.parametrize("encoding", [None, "utf-16"])
def test_unicode_text_need_not_be_named(new, encoding):
    assert values(new("5e"), CLEAN.encode("utf-16"), encoding=encoding) == PARTY


@pytest.mark.parametrize("encoding", ["klingon", "rot13", "hex", "a\0b"])
def test_an_unknown_encoding(new, encoding):
    assert "no encoding" in refused(new("5e"), CLEAN, encoding=encoding)["message"]


def test_empty_cells_and_short_rows_give_nothing(new):
    sheet = "name,morality,conflict,strengths\nKira,,3\nDax,-,n/a,—\nBolt\n"
    assert values(new(), sheet) == {"Kira": {"conflict": 3}, "Dax": {}, "Bolt": {}}


def test_what_is_left_is_named(new):
    reply = bring(new(), "Email,name,,morality,stage\nSam,Kira,late,44,dark\n,# as of May\n,Total,,44\n")
    assert [one["name"] for one in reply["taken"]] == ["Kira"]
    assert reply["left"] == [
        'file: row 3, "# as of May", which is no character',
        'file: row 4, "Total", which is no character',
        "file: the column A (Email)",
        "file: the column C",
        'file: Kira: the stage "dark", since the other fields make it light',
    ]


def test_a_workbook_gives_its_best_visible_sheet_and_names_the_others(new):
    book = xlsx([["name"], ["The Skiff"]], [ROWS[0], ["Old", 3]], ROWS, [], hidden=[2])
    reply = bring(new("5e"), book)
    assert ([one["name"] for one in reply["taken"]], reply["left"]) == (
        list(PARTY),
        ['file: the sheet "Sheet1"'],
    )


def test_a_number_may_be_a_name(new):
    assert list(values(new(), xlsx([["name"], [88.0]]))) == ["88"]


@pytest.mark.parametrize(
    ("sheet", "skills"),
    [
        (
            'name,knowledge,skills\nKai,30,"Languages=40, alien species: 25"',
            {"alien species": 25, "languages": 40},
        ),
        ("name,knowledge,skills\nKai,30,languages 40; law 5", {"languages": 40, "law": 5}),
        ("name,Skills.Languages,kno,skills: law\nKai,40.0,30,", {"languages": 40}),
    ],
)
def test_a_map_in_one_cell_or_a_column_a_key(new, sheet, skills):
    assert values(new("battlezone"), sheet)["Kai"]["skills"] == skills


@pytest.mark.parametrize("written", ['"1,500"', "1 500", "1\xa0500", '"1,500.00"', "1.5E+03", "\uff11500"])
def test_thousands(new, written):
    assert values(new(), f"name,conflict\nKira,{written}")["Kira"] == {"conflict": 1500}


@pytest.mark.parametrize(
    ("rules", "sheet", "name", "expected"),
    [
        (
            "d20",
            "Name,Wis,Lvl,DSP,Will\nVex,12,7,61,-1",
            "Vex",
            {"dark_strength": 6, "dark_points": 1, "will": -1},
        ),
        ("marks", "Name,Lvl,Dark\nMorn,2,30", "Morn", {"dark": 30, "stage": "dark"}),
        ("battlezone", "Name,Knowledge,DSP\nKai,30,5", "Kai", {"stage": "tainted"}),
        ("saga", "Name,WIS,Dark Side Score\nAsh,12,12", "Ash", {"stage": "dark"}),
        ("ffg", 'Name,Emotional Strength\nKira,"Love\nPride"', "Kira", {"strengths": ["Love", "Pride"]}),
    ],
)
def test_each_rule_set_takes_characters_who_are_already_in_play(new, rules, sheet, name, expected):
    game = new(rules)
    bring(game, sheet)
    assert {field: game[name][field] for field in expected} == expected
    assert game("verify")["ok"]


@pytest.mark.parametrize(
    "sheet",
    [
        "Party\n\nplayer,name,Morality\nSam,Kira,50\nJo,Dax,lots\n",
        "Party\n\nplayer;name;Morality\nSam;Kira;50\nJo;Dax;1,500\n",
        "Party\n\nplayer,name,Morality\nSam,Kira,50\nJo,Dax,50.5\n",
        xlsx([["Party"], [], [None, "name", "Morality"], [None, "Kira", 50], [None, "Dax", "#DIV/0!"]]),
        ods([["Party"], [None], [None, "name", "Morality"], [None, "Kira", 50], [None, "Dax", 101]]),
    ],
    ids=["word", "ambiguous", "fraction", "xlsx", "ods"],
)
def test_a_bad_cell_is_named_by_row_and_column(new, sheet):
    error = refused(new(), sheet)
    assert error["message"].startswith("file, row 5, column C (Morality): morality cannot be")
    assert (error["code"], error["row"], error["column"]) == ("bad-value", 5, "C")


@pytest.mark.parametrize(
    ("rules", "sheet", "cause"),
    [
        ("5e", "name,morality,conflict\nKira,50,2", "another game"),
        ("ffg", "name,wisdom,level\nKira,12,2", "another game"),
        ("ffg", "who,morality\nKira,50", "no column is headed name"),
        ("ffg", "name,morality\n", "no character"),
        ("ffg", "name,morality\n,50", "row 2, column A (name): This row has values and no name"),
        ("ffg", "name\nTable", "row 2, column A"),
        ("ffg", "name\nKira\x1b[2J", "control character"),
        ("ffg", "name\nKira\n\nKIRA", "row 4, column A (name): KIRA is also in row 2"),
        ("5e", "name,wis,Wisdom\nKira,1,2", "Columns B (wis) and C (Wisdom) both hold wisdom"),
        ("ffg", "name,strengths\nKira,Love,Pride", "Row 2 has more cells"),
        ("ffg", 'name,notes\nKira,"tall\nDax,short\n', "Row 2 has a stray double quote"),
        ("battlezone", "name,dsp\nKai,5", 'row 2, "Kai": Give knowledge='),
        ("battlezone", "name,knowledge,skills\nKai,5,plenty", "row 2, column C (skills)"),
        ("d20", "name,lsp,dsp\nVex,1,1", 'row 2, "Vex": nobody holds points of both sides'),
    ],
)
def test_refusals(new, rules, sheet, cause):
    assert cause in refused(new(rules), sheet)["message"]


def test_a_formula_without_a_result_is_not_an_empty_cell(new):
    uncalculated = '<row r="2"><c r="A2" t="str"><v>Kira</v></c><c r="B2"><f>40+4</f><v></v></c></row>'
    failed = (
        "<table:table-row>"
        '<table:table-cell office:value-type="string"><text:p>Kira</text:p></table:table-cell>'
        '<table:table-cell table:formula="of:=1/0" office:value-type="string" office:string-value="">'
        "<text:p>#DIV/0!</text:p></table:table-cell></table:table-row>"
    )
    game, header = new(), [["name", "morality"]]
    assert 'morality cannot be "=40+4"' in refused(game, xlsx(header, extra=uncalculated))["message"]
    assert 'morality cannot be "#DIV/0!"' in refused(game, ods(header, failed))["message"]


def test_a_column_that_another_game_knows_is_only_an_unknown_column(new):
    game = new()
    assert values(game, "name,player,level\nKira,Sam,3") == {"Kira": {"player": "Sam"}}
    assert values(game, "name,morality,wisdom,level,dsp\nKira,40,9,3,1") == {"Kira": {"morality": 40}}


@pytest.mark.parametrize("sheet", ["name,morality\nKira,+10", "name,obligation.debt\nKira,\uff0b10"])
def test_a_signed_number_could_be_a_change_or_the_new_value(new, sheet):
    game = new()
    bring(game, sheet)
    error = refused(game, sheet, update=True)
    assert (error["code"], error["row"]) == ("ambiguous", 2) and "10 more, or 10 in all" in error["message"]


def test_a_bonus_keeps_its_sign(new):
    game = new("d20")
    game("add Kira")
    assert values(game, "name,will\nKira,+3", update=True) == {"Kira": {"will": 3}}


def test_the_cells_of_earlier_files_are_not_kept_in_memory(new):
    def held_after(numbers):
        for number in numbers:
            cells = "".join(f"Kira {row},{number} {row}{'x' * 100_000}\n" for row in range(5))
            refused(game, "name,morality\n" + cells)
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    game = new()
    held_after([0])
    tracemalloc.start()
    try:
        first, last = held_after([1]), held_after([2, 3])
    finally:
        tracemalloc.stop()
    assert last - first < 200_000
