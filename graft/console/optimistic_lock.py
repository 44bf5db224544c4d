"""Optimistic locking for edit forms, so that one person's save cannot silently undo another's."""

import hashlib

from django import forms


class StaleCheck(forms.BaseForm):
    """Refuses a save, once, if the stored values have changed since the form was shown.

    The page must post `version` back. `initial` must hold the stored values on a POST too.
    """

    @property
    def version(self) -> str:
        stored = [field.field.prepare_value(field.initial) for field in self]
        return hashlib.sha256(repr(stored).encode()).hexdigest()

    def full_clean(self) -> None:
        super().full_clean()
        if self.data.get("version") not in (None, self.version) and self.has_changed():
            labels = ", ".join(str(self[name].label) for name in self.changed_data)
            self.add_error(
                None,
                "Not saved: someone changed this after you opened it. Open it again to start from "
                f"their version, or save again to overwrite these: {labels}.",
            )
