import os
import sys
from urllib.parse import unquote, urlsplit

from django.conf import settings
from django.core.management import execute_from_command_line

database = {"ENGINE": "django.db.backends.sqlite3"}
if url := os.environ.get("URL"):
    host = unquote(urlsplit(url).netloc.partition("@")[2].rpartition(":")[0])
    name = urlsplit(url).path[1:]
    database = {"ENGINE": "django.db.backends.postgresql", "HOST": host, "NAME": name}
    database["USER"] = "postgres"
settings.configure(
    DATABASES={"default": database},
    INSTALLED_APPS=["app"],
    DEFAULT_AUTO_FIELD="django.db.models.AutoField",
)
execute_from_command_line(sys.argv)
