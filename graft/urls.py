from django.contrib import admin
from django.urls import path
from django.views.generic import RedirectView

from graft import probes

admin.autodiscover()

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("healthz", probes.healthz),
    path("readyz", probes.readyz),
    path("admin/", admin.site.urls),
]
