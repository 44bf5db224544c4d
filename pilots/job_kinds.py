from pilots.jobs.kinds import register
from pilots.purge.job import PURGE

register(PURGE)
