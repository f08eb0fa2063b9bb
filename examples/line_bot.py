"""A whole bot. Rate it with: coinrow arena --bot 'python3 examples/line_bot.py'"""

import sys

for line in sys.stdin:
    row = [int(number) for number in line.split()]
    print("left" if row[0] >= row[-1] else "right", flush=True)
