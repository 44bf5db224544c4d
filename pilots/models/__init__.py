from pilots.models.bots import AppActivity, Bot, OtherThumbs
from pilots.models.cards import Card, Display, PolicyVerdict, Vote
from pilots.models.changes import Change, Reviewer
from pilots.models.findings import Finding, ThreadPoll
from pilots.models.imports import ExportedDays, UnfinishedImport
from pilots.models.spend import ModelPrice, Spend
from pilots.models.teams import FormerName, Installation, PurgeReceipt, Repository
from pilots.models.work import Delivery, Heartbeat, Job, UnfinishedPurge

__all__ = [
    "AppActivity",
    "Bot",
    "Card",
    "Change",
    "Delivery",
    "Display",
    "ExportedDays",
    "Finding",
    "FormerName",
    "Heartbeat",
    "Installation",
    "Job",
    "ModelPrice",
    "OtherThumbs",
    "PolicyVerdict",
    "PurgeReceipt",
    "Repository",
    "Reviewer",
    "Spend",
    "ThreadPoll",
    "UnfinishedImport",
    "UnfinishedPurge",
    "Vote",
]
