import statistics
import time

from keys import UserKeys

with open("ids.txt") as file:
    IDS = [int(line) for line in file]
HANDLES = [UserKeys(id) for id in IDS]


def cart(id):
    return f"user:{{{id}}}:cart"


def one_pass(build):
    start = time.perf_counter_ns()
    build()
    return (time.perf_counter_ns() - start) / len(IDS)


def compare(name, ours, theirs):
    passes = [(one_pass(ours), one_pass(theirs)) for _ in range(15)]
    print(name, *map(statistics.median, zip(*passes)), sep="\t")


def by_hand():
    return [cart(id) for id in IDS]


compare("from the ID", lambda: [UserKeys(id).cart() for id in IDS], by_hand)
compare("from a handle", lambda: [user.cart() for user in HANDLES], by_hand)
