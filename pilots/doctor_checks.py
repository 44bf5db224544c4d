from pilots.doctor import intake, pilot_data
from pilots.doctor.checks import DoctorCheck, register

register(DoctorCheck(1, "installation", intake.check_installation))
register(DoctorCheck(2, "repositories", intake.check_repositories))
register(DoctorCheck(3, "deliveries", intake.check_deliveries))
register(DoctorCheck(4, "jobs", intake.check_jobs))
register(DoctorCheck(6, "feedback", pilot_data.check_feedback))
register(DoctorCheck(7, "policy", pilot_data.check_policy))
register(DoctorCheck(8, "budget", pilot_data.check_budget))
register(DoctorCheck(10, "crons", intake.check_crons))
