from stbtm.cli import main

main()
