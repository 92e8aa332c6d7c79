"""What `sealboard judge` runs on a judge's machine: their packet, media, answers and pages."""
