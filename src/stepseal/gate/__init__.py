"""Judgement: the policy, a record and today's files give a verdict. Nothing here writes.

`freshness` says why one step doesn't stand. `verdict` adds the steps' recounts to that, for a
level, and `status` gives the same for every step with the `advice` on what to do next. `reviewers`
and `signatures` say whose review counts, and `history` which rejections hold.
"""
