# Written by sealboard's commands. Do not edit it by hand.
format: 1
