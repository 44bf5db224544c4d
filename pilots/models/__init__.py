from pilots.models.cards import Card, Display, PolicyVerdict, Vote
from pilots.models.changes import Change, Reviewer
from pilots.models.imports import ExportedDays, UnfinishedImport
from pilots.models.spend import ModelPrice, Spend
from pilots.models.teams import CardSource, FormerName, Installation, PurgeReceipt, Repository
from pilots.models.work import Delivery, Heartbeat, Job, UnfinishedPurge

__all__ = [
    "Card",
    "CardSource",
    "Change",
    "Delivery",
    "Display",
    "ExportedDays",
    "FormerName",
    "Heartbeat",
    "Installation",
    "Job",
    "ModelPrice",
    "PolicyVerdict",
    "PurgeReceipt",
    "Repository",
    "Reviewer",
    "Spend",
    "UnfinishedImport",
    "UnfinishedPurge",
    "Vote",
]
