from pilots.doctor import data_checks, setup_checks
from pilots.doctor.registry import DoctorCheck, register

register(DoctorCheck(1, "installation", setup_checks.check_installation))
register(DoctorCheck(2, "repositories", setup_checks.check_repositories))
register(DoctorCheck(3, "deliveries", setup_checks.check_deliveries))
register(DoctorCheck(4, "jobs", setup_checks.check_jobs))
register(DoctorCheck(6, "feedback", data_checks.check_feedback))
register(DoctorCheck(7, "policy", data_checks.check_policy))
register(DoctorCheck(8, "budget", data_checks.check_budget))
register(DoctorCheck(10, "crons", setup_checks.check_crons))
