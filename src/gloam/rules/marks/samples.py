"""Ready-made habits, and the party that the demo plays."""

HABITS: dict[str, list[dict[str, int]]] = {
    "saintly": [{"help": 2, "rescue": 1, "spare": 1}, {"": 3, "honesty": 2, "deceive": 1}],
    "careful": [{"": 1, "help": 2, "spare": 1}, {"": 2, "deceive": 2, "kill": 1}],
    "reckless": [{"": 2, "honourable-combat": 1, "rescue": 1}, {"pain": 1, "theft": 1, "kill": 2}],
    "cruel": [{"kill": 2, "kill count=2": 1, "torture": 1}, {"": 1, "pain": 2, "deceive": 1}],
}

DEMO = """
add Gwen level=4 light=5
add Fenn level=4 light=3 dark=3
add Mord level=3 dark=2
add "Barrow Wight" hd=8 alignment=evil

start
do Gwen rescue count=2 --note "The miller's twins, out of the weir"
do Gwen,Fenn help --note "Sandbags until dawn"
do Fenn prepare side=light
do Mord theft --note "The flood fund"
next scene
do Gwen acupressure
do Mord hold --note "The reeve, until he talks"
end

start
do Mord torture --note "He talked"
do Mord hold count=0
do Fenn deceive --note "Posed as the reeve's clerk"
do Fenn clouded-karma light=1 dark=1
do Gwen honesty --note "Told the watch whose fault it was"
do Gwen,Fenn,Mord level-up
end

start
do Gwen light-blast "target=Barrow Wight" --roll 5,3,6,2
do Fenn check-six side=dark
do Mord kill --note "A grave robber who had only run"
do Mord maim-kill-burn
do Gwen spare --note "The other grave robber"
"""
