from covey.cli.app import main

raise SystemExit(main())
