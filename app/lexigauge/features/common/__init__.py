"""What every feature uses: the process's resources, base schemas, paging, uploads and error documents."""
