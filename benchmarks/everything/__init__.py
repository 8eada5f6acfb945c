"""Every feature through every interface, each beside a floor: python -m benchmarks.everything"""
