# SPDX-License-Identifier: BSD-3-Clause
"""Turns the trials of scripts/bench into statistics, verdicts, tables and charts."""
