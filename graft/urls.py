from django.urls import path
from django.views.generic import RedirectView

from graft.api.root import api
from graft.console.admin import site
from pilots import webhooks

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("webhooks/github", webhooks.github),
    path("api/v1/", RedirectView.as_view(pattern_name="api:openapi-view")),
    path("api/v1/", api.urls),
    path("admin/", site.urls),
]
