from rosenblatt.cli.app import run

raise SystemExit(run())
