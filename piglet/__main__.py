from piglet.cli import main

main()
