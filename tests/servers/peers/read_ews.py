"""Prints each mail folder's messages as exchangelib finds them at an EWS address."""

import json
import sys

import exchangelib as ews  # type: ignore[import-untyped]


def main(url: str, user: str, password: str, mailbox: str) -> None:
    credentials, version = ews.Credentials(user, password), ews.Version(ews.Build(15, 2))
    settings = ews.Configuration(service_endpoint=url, credentials=credentials, auth_type=ews.BASIC, version=version)
    account = ews.Account(mailbox, config=settings, autodiscover=False, access_type=ews.IMPERSONATION)
    found: dict[str, list[str]] = {}
    for folder in account.msg_folder_root.walk():
        if folder.folder_class == "IPF.Note":
            items = [item for _, item in folder.sync_items(only_fields=["size"])]
            found[folder.name] = [
                item.mime_content.decode() for item in account.fetch(items, only_fields=["mime_content"])
            ]
    json.dump(found, sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
