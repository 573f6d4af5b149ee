"""Judgement: policy, record and facts read from files give a verdict."""
