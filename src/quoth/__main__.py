from quoth.cli.main import main

main()
