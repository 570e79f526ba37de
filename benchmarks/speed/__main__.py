"""Run the cases, and print their figures as Markdown tables. What falls short of its target goes to standard error."""

import argparse
import compileall
import os
import platform
import sys
from importlib.metadata import version

import rosenblatt
from benchmarks.speed import bounds, chart, fits, one_row, processes, tables
from benchmarks.speed.contest import ratio
from benchmarks.speed.problems import AbsentError

CONTESTS = [
    *(fits.dense, fits.fashion, fits.sparse, fits.sonar, fits.defaults, fits.small, fits.kernel),
    *(one_row.one_row, tables.adult, tables.mixed, processes.libsvm, fits.others),
]
BOUNDS = [bounds.averaging, bounds.memory, bounds.scaling, bounds.large_kernel, bounds.start_up]


def main():
    names = [case.__name__ for case in CONTESTS + BOUNDS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"some of: {', '.join(names)}")
    parser.add_argument("--chart", help="draw the ratios in this file")
    options = parser.parse_args()
    if unknown := set(options.cases) - set(names):
        parser.error(f"no such case: {', '.join(unknown)}")
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "numba", "scikit-learn"))
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}, {libraries}\n")

    compileall.compile_dir(rosenblatt.__path__[0], quiet=1)  # As an install does, which an editable one leaves out.
    bars, shortfalls = [], []
    print("| case | contender | time | against ours | accuracy | peak memory |\n|---|---|--:|--:|--:|--:|")
    for title, contenders in _results(CONTESTS, options.cases):
        for contender in contenders:
            times = ratio(contenders[0], contender)
            print(_line(title if contender is contenders[0] else "", contender, times), flush=True)
            if contender is not contenders[0] and contender.name != "floor":
                bars.append((title if contender.name == "scikit-learn" else f"{title} ({contender.name})", times))
                if contender.target and times < contender.target:
                    shortfalls.append(f"{bars[-1][0]}: {times:.2f}×, where the target is {contender.target}×")
    print("\n| cost | measured |\n|---|--:|")
    for title, figure, bound, unit in _results(BOUNDS, options.cases):
        print(f"| {title} | {figure:.3g}{unit} |", flush=True)
        if figure > bound:
            shortfalls.append(f"{title}: {figure:.3g}{unit}, where the bound is {bound}{unit}")
    for line in shortfalls:
        print(line, file=sys.stderr)
    if options.chart and bars:
        chart.draw(bars, options.chart)


def _results(cases, chosen):
    for case in cases:
        if not chosen or case.__name__ in chosen:
            try:
                yield from case()
            except (AbsentError, ModuleNotFoundError) as reason:
                print(f"| {case.__name__} | not run: {reason} |")


def _line(title, contender, times):
    seconds, peak = contender.seconds, contender.peak
    cells = [
        title,
        contender.name,
        f"{seconds:.3g} s" if seconds > 0.005 else f"{seconds * 1e6:,.1f} µs",
        "" if title else f"{times:.2f}×" if times < 10 else f"{times:.1f}×",
        f"{contender.accuracy(contender.result):.1%}" if contender.accuracy else "",
        "" if peak is None or contender.calls > 1 else f"{peak / 1e6:,.0f} MB",
    ]
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    main()
