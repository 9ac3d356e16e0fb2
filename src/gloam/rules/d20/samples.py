"""Ready-made habits, and the party that the demo plays."""

HABITS: dict[str, list[dict[str, int]]] = {
    "saintly": [{"act selfless=true": 1}, {"": 1, "act call=light": 1}],
    "careful": [{"": 1, "act selfless=true": 2}, {"": 3, "act evil=minor": 1}],
    "reckless": [
        {"act call=dark": 2, "act dark_power=true": 1},
        {"act evil=common": 2, "act selfless=true": 1},
    ],
    "cruel": [{"act dark_power=true evil=major": 1}, {"act evil=common": 1, "act call=dark evil=major": 1}],
}

DEMO = """
add Ama wisdom=12 will=6 fortitude=3 level=6 light_points=57
add Vex wisdom=12 will=5 fortitude=2 level=6 dark_points=55
add Ren wisdom=13 will=4 fortitude=5 level=5 dark_points=6
add Brakk will=1 fortitude=6 level=5 force_user=false
add "Lord Maleth" npc=true wisdom=14 will=11 fortitude=8 level=14 dark_points=152

start
do Ama act selfless=true call=light --note "Held the blast door for the miners"
do Vex act call=dark dark_power=true evil=common --roll 9 --note "Choked the overseer who had yielded"
do Ren act evil=minor --roll 17 --note "Nearly struck the prisoner"
do Brakk act evil=minor --roll 6 --note "Kicked the droid down the shaft"
end

start absent=Brakk
do Ama,Ren act selfless=true --note "Gave up their seats on the last transport"
do Vex act call=dark dark_power=true --note "Lightning, to open the tomb"
do Ren act dark_power=true selfless=true --note "Drained the beast to save Ama"
do Ama level-up will=7 --roll 14
do Vex level-up fortitude=3 --roll 4
do Vex choose loss=dexterity
end
next month

start
do Ren award light=3 --note "Went back for the slaves"
do Vex act evil=major --roll 12,16 --note "Left the rival apprentice in the sealed tomb"
do Ama act call=light --roll 18
do Vex level-up --roll 3
"""
