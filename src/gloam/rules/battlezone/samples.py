"""Ready-made habits, and the party that the demo plays."""

HABITS: dict[str, list[dict[str, int]]] = {
    "saintly": [{"": 19, "break-code": 1}],
    "careful": [{"": 16, "break-code": 3, "offence": 1}],
    "reckless": [{"": 1, "break-code": 1}, {"": 3, "offence": 1}],
    "cruel": [{"break-code": 3, "break-code count=2": 1}, {"": 1, "offence": 2}],
}

DEMO = """
add Tal force_sensitive=true knowledge=30 willpower=34 control=38 sense=42 alter=31 character_points=20
add Rook knowledge=22 willpower=24 skills.streetwise=35 skills.languages=26 character_points=30
add Sera force_sensitive=true knowledge=14 willpower=16 control=15 sense=18 alter=12 dark_points=5
add "Lord Maw" npc=true force_sensitive=true knowledge=28 control=55 sense=50 alter=52 dark_points=70

start
do Rook offence --note "Shot a slicer who had surrendered"
do Sera break-code --note "Struck the slicer's partner in a rage"
do Rook begin-atonement
do Tal,Rook,Sera earn amount=15
end
next month

start
do Sera break-code count=2 --note "Choked the warden, and enjoyed it"
do "Lord Maw" doubt by=Tal
do Tal,Rook,Sera earn amount=10
end
next month

start
do Rook atone amount=3 --note "A month in the relief camps"
do Tal break-code --note "Drew first"
do Sera doubt by=Tal --note "You can still come home"
do Sera doubt by=Rook
"""
