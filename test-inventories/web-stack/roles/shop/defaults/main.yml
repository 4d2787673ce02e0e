site_name: localhost
app_port: 8080
app_workers: 2
app_version: 2.4.1
download_site: https://downloads.example
app_url: "{{ download_site }}/shop/shop-{{ app_version }}.tar.gz"
