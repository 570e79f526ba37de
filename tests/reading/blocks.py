from rosenblatt.reading.files import read_blocks


def all_blocks(sources, options):
    with read_blocks(sources, options) as blocks:
        return list(blocks)
