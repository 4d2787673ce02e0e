app_workers: 8
site_name: shop.example
