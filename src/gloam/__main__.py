from gloam.cli.main import main

main()
